package data

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var layoutTests = []readTest{
	{"clean", mixed, "a.csv", "k,x,c\n0.5,1.5,7\n,-2,8\n", clean},
	{"saved on Windows", mixed, "a.csv", "\ufeffK, X ,C\r\n0.5, \"1.5\",7\r\n\r\n,−2,8\r\n \r\n", clean},
	{"semicolons", mixed, "a.csv", "Prices, daily\n\ndate;k;x;c\n1.2.2024;0,5;1,5;7\n2.2.2024;;-2;8", clean},
	{"UTF-16 with tabs", vector("int"), "a.csv", "\xff\xfed\x00\t\x00x\x00\n\x00\t\x007\x00", "n=1 {x:[7]}"},
	{"one column of decimal commas", vector("real"), "a.csv", "x\n1,5\n2,250\n", "n=2 {x:[1.5,2.25]}"},
	{"thousands or not", vector("real"), "a.csv", "d,x\na,\"1,234\"\n", "error: a.csv:2: 1,234 may be"},
	{"points between semicolons", vector("int"), "a.csv", "d;x\na;1.000\n", "error: a.csv:2: 1.000 may be"},
	{"both marks", vector("real"), "a.csv", "d;x\na;1.234\nb;1,5\n", "error: use one decimal mark"},
	{"empty cell", vector("real"), "a.csv", "d,x\na,\nb,2\n", "n=2 {x:[NaN,2]}"},
	{"empty last cell", vector("real"), "a.csv", "d,x\na,1\nb,\n", "n=2 {x:[1,NaN]}"},
	{"blank in one column", vector("real"), "a.csv", "x\n1\n\n2\n", "error: a.csv:4: a blank line"},
	{"blank first cell", vector("real"), "a.csv", "x\n\n2\n", "error: a.csv:3: a blank line"},
	{"carriage returns", vector("int"), "a.csv", "d,x\ra,1\rb,2\r", "n=2 {x:[1,2]}"},
	{"total", vector("int"), "a.csv", "d,x\na,1\nb,2\nTotal,3\n", "error: looks like a total"},
	{"long row", vector("real"), "a.csv", "d,x\na,1,5\n", "error: a.csv:2: the row has 3 cells"},
	{"twice", vector("real"), "a.csv", "x,x\n1,2\n", "error: x appears twice"},
	{"no header", vector("real"), "a.csv", "1\n2\n", "error: NAME=@a.csv"},
	{"matrix in a column", matrix("int"), "a.csv n=2 m=2", "x\n1\n2\n3\n4\n", "n=2 m=2 {x:[[1,2],[3,4]]}"},
	{"quoted lines", vector("int"), "a.csv", "d,x\n\"a\n\"\"\n,\",1\nb,2\nc,z\n", "error: at line 6, column 2"},
	{"stray quote", vector("int"), "a.csv", "d,x\na,1\nb,2\nc\",3\nd,4\n", "error: line 4, column 2: bare"},
	{"first fault", vector("int"), "a.csv", "x\n1\n2.5\n3\nz\n", "error: at line 3, column 1: 2.5 is not a whole"},
	{"late decimal comma", vector("real"), "a.csv", "d;x\na;1,234\nb;2\nc;0,5e1\n", "n=3 {x:[1.234,2,5]}"},
	{"bare column", vector("int"), "x=@a.csv", "1\n2\n", "n=2 {x:[1,2]}"},
	{"bare row", vector("int"), "x=@a.csv", "1;2\n", "n=2 {x:[1,2]}"},
	{"other title", vector("int"), "x=@a.csv", "price\n1\n2\n", "n=2 {x:[1,2]}"},
	{"missing first value", vector("int"), "x=@a.csv", "NA\n1\n2\n", `error: the value is missing ("NA")`},
	{"named column", vector("int"), "x=@a.csv", "w,x\n1,2\n3,4\n", "n=2 {x:[2,4]}"},
	{"bare matrix", matrix("int"), "x=@a.csv", "a,b,c\n1,2,3\n4,5,6\n", "n=2 m=3 {x:[[1,2,3],[4,5,6]]}"},
	{"ragged matrix", matrix("int"), "x=@a.csv", "1,2\n4\n", "error: a.csv:2: the row is cut short"},
}

var reals, ints = vector("real"), vector("int")

const (
	pair    = "param n; input x, z : { i | 0 <= i < n } of real;"
	weights = "param n, m; input x, z : { i | 0 <= i < n } of real; input w : { i | 0 <= i < m } of real;"
	dated   = "param n; input date : { i | 0 <= i < n } of int; input close : { i | 0 <= i < n } of real;"
	quotes  = "Price,Close,Volume\nTicker,7203.T,7203.T\nDate,,\n1970-01-02,10.5,100\n1970-01-05,11,200\n"
)

var missingTests = []readTest{
	{"words", reals, "a.csv", "d,x\na,NA\nb,null\nc,#N/A\nd,.\ne,NULL\nf,n/a\ng,-nan\nh,1\n",
		"n=8 {x:[NaN,NaN,NaN,NaN,NaN,NaN,NaN,1]}"},
	{"single", vector("real32"), "x=@a.csv:v", "d;v\na;\nb;1,5\nc;\n", "n=3 {x:[NaN,1.5,NaN]}"},
	{"integer", ints, "a.csv", "d,x\na,1\nb,\n", "error: line 3, column 2: the value is missing"},
	{"quotes alone", reals, "a.csv", "x\n\"\"\n1.5\n\"\"", "n=3 {x:[NaN,1.5,NaN]}"},
	{"in a matrix", matrix("real"), "x=@a.csv", "1,,\n3,4,\n", "n=2 m=2 {x:[[1,NaN],[3,4]]}"},
	{"at the foot", pair, "a.csv", "x,z\n1,2\n,4\n", "n=2 {x:[1,NaN],z:[2,4]}"},
	{"beside a shorter column", weights, "a.csv", "x,z,w\n1,,7\n2,,8\n3,,\n",
		"n=3 m=2 {x:[1,2,3],z:[NaN,NaN,NaN],w:[7,8]}"},
	{"a spreadsheet's error", pair, "a.csv", "x,z\n#DIV/0!,#DIV/0!\n1,2\n", `error: "#DIV/0!" is not a number`},
}

var clockTests = []readTest{
	{"dates", ints, "a.csv", "x\n1969-12-31\n2024-03-04\n", "n=2 {x:[-1,19786]}"},
	{"months", ints, "a.csv", "x\n1969-12\n1971-02\n", "n=2 {x:[-1,13]}"},
	{"times", ints, "a.csv", "x\n09:30\n15:59:01.000\n", "n=2 {x:[34200,57541]}"},
	{"both", ints, "a.csv", "x\n2024-03-04 09:30:05\n2024-03-04T09:31\n", "n=2 {x:[1709544605,1709544660]}"},
	{"zones", ints, "a.csv", "x\n1970-01-01T00:00:07Z\n1970-01-01 00:00:00-05:00\n1970-01-01 02:00:00+01\n",
		"n=3 {x:[7,18000,3600]}"},
	{"fraction", reals, "a.csv", "d,x\na,\nb,00:00:01.25\n", "n=2 {x:[NaN,1.25]}"},
	{"fraction of an integer", ints, "a.csv", "x\n00:00:01.25\n", "error: fraction of a second"},
	{"days and seconds", ints, "a.csv", "x\n2024-03-04\n2024-03-04 09:30\n", `error: 09:30" is not a date in`},
	{"date and number", ints, "a.csv", "x\n2024-03-04\n5\n", `error: line 3, column 1: "5" is not a date`},
	{"no such day", ints, "a.csv", "x\n2023-02-28\n2023-02-29\n", "error: is not a date"},
	{"too narrow", vector("int8"), "a.csv", "x\n2024-03-04\n", "error: int8 cannot hold 2024-03-04"},
	{"local date", ints, "a.csv", "x\n03/04/2024\n", "error: dates are read in ISO form"},
	{"dates beside a matrix", matrix("real"), "x=@a.csv", "2024-03-04,1\n2024-03-05,2\n", "error: read by itself"},
}

var headerTests = []readTest{
	{"three rows", dated, "a.csv", quotes, "n=2 {date:[1,4],close:[10.5,11]}"},
	{"three rows, one column", reals, "x=@a.csv:close", quotes, "n=2 {x:[10.5,11]}"},
	{"name of the rows' labels", reals, "x=@a.csv:Price", quotes, "error: with the column Price"},
	{"units", reals, "a.csv", "t,x\ns,m/s\n0,1.5\n", "n=1 {x:[1.5]}"},
	{"signs for units", reals, "a.csv", "d,k,x\n,-,$\na,1,1.5\n", "n=1 {x:[1.5]}"},
	{"unit beside dates", reals, "a.csv", "d,x\n,USD\n2024-03-04,1.5\n", "n=1 {x:[1.5]}"},
	{"ticker of digits", reals, "a.csv", "d,x\nTicker,7203\n2024-03-04,1.5\n", "n=1 {x:[1.5]}"},
	{"three rows, ticker of digits", reals, "a.csv", "Price,x\nTicker,7203\nDate,\n2024-01-02,5\n2024-01-03,6\n",
		"n=2 {x:[5,6]}"},
	{"three rows, no names", reals, "a.csv", ",x\n,AAPL\nwhen,\n2024-01-02,5\n", "n=1 {x:[5]}"},
	{"unknown level", reals, "a.csv", "Price,x\nFirm,7203\nDate,\n2024-01-02,5\n", `error: a.csv:2: the row that starts`},
	{"ticker above names", reals, "a.csv", "Price,x\nTicker,7203\nName,\na,5\n", `error: "Ticker" may be data or`},
	{"unknown words", reals, "a.csv", "Date,x,Vol\nn.a.,halted,\n2024-01-02,5,1\n", "error: a.csv:2"},
	{"unknown words elsewhere", reals, "a.csv", "Date,Close,x\nn.a.,halted,\n2024-01-02,5,1\n", "error: may be data or"},
	{"unknown words throughout", pair, "a.csv", "x,z\nshut,shut\n1,2\n", `error: "shut" is not a number`},
	{"word in the first column", reals, "a.csv", "x,Vol\nhalted,\n5,1\n", `error: "halted" is not a number`},
	{"word beside the column", reals, "a.csv", "Close,x\nhalted,\n5,1\n", `error: "halted" may be data or`},
	{"one unit", reals, "a.csv", "x\n(m)\n1.5\n", "n=1 {x:[1.5]}"},
	{"word for a first value", reals, "a.csv", "x\noops\n1.5\n", `error: "oops" is not a number`},
	{"words in a first row", pair, "a.csv", "d,x,z\nMon,shut,shut\nTue,1,2\n", `error: "shut" is not a number`},
	{"NumPy's", pair, "a.csv", "# x,z\n1,2\n", "n=1 {x:[1],z:[2]}"},
	{"comment with the names", pair, "a.csv", "#x,z\nz,x\n1,2\n", "n=1 {x:[2],z:[1]}"},
	{"label with a hash", reals, "x=@a.csv:#v", "#v,w\n1,2\n", "n=1 {x:[1]}"},
	{"comments above a grid", reals, "x=@a.csv", "#run 1, 2\n# 2nd try\n1\n2\n", "n=2 {x:[1,2]}"},
	{"Latin-1", reals, "x=@a.csv:Größe", "d,Gr\xf6\xdfe\na,1\n", "error: a.csv is not UTF-8"},
	{"Latin-1 elsewhere", reals, "a.csv", "Gr\xf6\xdfe,x\na,1\n", "n=1 {x:[1]}"},
	{"UTF-16 with no mark", reals, "a.csv", "x\x00\n\x001\x00\n\x00", "error: a.csv is not UTF-8"},
}

var doubtTests = []readTest{
	{"empty row", reals, "a.csv", "x,z\n1.5,1\n,\n2.5,2\n", "error: a.csv:3: every cell is empty"},
	{"empty first row", reals, "x=@a.csv", "a,b\n,\n2.5,2\n", "error: a.csv:2: every cell is empty"},
	{"empty last row", reals, "a.csv", "x\tz\n1.5\t1\n\t\n", "error: a.csv:3: every cell is empty"},
	{"empty row above the header", reals, "a.csv", "Title,\n,\nx,z\n1.5,1\n", "n=1 {x:[1.5]}"},
	{"last row cut", reals, "a.csv", "d,x,z\na,1.25,3\nb,2.5,3\nc,12", "error: a.csv:4: the row is cut short"},
	{"inner row cut", reals, "a.csv", "d,x,z\na,1.25,3\nb,2\nc,12,3\n", "error: a.csv:3: the row is cut short"},
	{"rows end before the column", reals, "a.csv", "d,x\na,1\nb\nc\n", "error: the row is cut short"},
	{"rows end with a scalar", mixed, "a.csv", "x,c,k\n1.5,7,0.5\n-2,8\n", clean},
	{"rows end with a column", weights, "a.csv", "x,z,w\n1,2,7\n3,4\n5,6\n", "n=3 m=1 {x:[1,3,5],z:[2,4,6],w:[7]}"},
	{"no cell is no NaN", pair, "a.csv", "x,z\n1,2\n3\n5\n", "error: empty from line 3"},
	{"source under dates", reals, "a.csv", "d,x\n2024-03-04,1\nEND,\n", "error: a.csv:3: the row that starts with"},
	{"mean under years", reals, "a.csv", "d,x\n2023,1\n2024,3\nMean,2\n", "error: a.csv:4: the row that starts with"},
	{"sum with no label", reals, "a.csv", "d,x\n2024-03-04,1\n,1\n", "error: looks like a footer"},
	{"note under names", reals, "a.csv", "d,x\nChad,1\nSource: UN,\n", "error: looks like a footer"},
	{"total on the right", reals, "a.csv", "x,d\n1,a\n1,Total\n", "error: looks like a total"},
	{"average under names", reals, "a.csv", "d,x\na,1\nb,2\nAverage,1.5\n", `error: a.csv:4: the last row, "Average"`},
	{"margins", reals, "a.csv", "d,x\na,1\nb,2\nAll,3\n", "error: looks like a summary"},
	{"German sum", reals, "a.csv", "Ort;x\na;1\nb;2\nSumme;3\n", "error: looks like a summary"},
	{"Russian sum", reals, "a.csv", "d;x\na;1\nb;2\nИтого:;3\n", "error: looks like a summary"},
	{"mean beside an index", reals, "a.csv", ",d,x\n0,a,1\n1,b,3\n2,Mean,2\n", "error: looks like a summary"},
	{"name that starts like a summary", reals, "a.csv", "d,x\nBob,1\nAllan,2\n", "n=2 {x:[1,2]}"},
	{"table of summaries", reals, "a.csv", "d,x\nmin,1\nmax,2\n", "n=2 {x:[1,2]}"},
	{"no label under names", reals, "a.csv", "d,x\na,1\nb,2\n,3\n", "error: a.csv:4: only the last row has no label"},
	{"no label under years", reals, "a.csv", "d,x\n2023,1\n2024,2\n,3\n", "error: only the last row has no label"},
	{"labels here and there", reals, "a.csv", "d,x\na,1\n,2\nb,3\n,4\n", "n=4 {x:[1,2,3,4]}"},
	{"names that are no footer", reals, "a.csv", "d,x\nChad,1\nMax,2\nSouth Africa,\n", "n=3 {x:[1,2,NaN]}"},
	{"labels of both kinds", reals, "a.csv", "d,x\n12,1\nA7,2\n", "n=2 {x:[1,2]}"},
	{"point beside a decimal comma", reals, "a.csv", "k\tx\n1\t1.234\n12,5\t999\n", "error: beside 12,5 on line 3"},
	{"point beside a dotted date", reals, "a.csv", "d\tx\n31.01.2020\t1.234\n", "error: beside 31.01.2020"},
	{"point beside thousands", reals, "a.csv", "k\tx\n1,250\t1.234\n", "n=1 {x:[1.234]}"},
}

// lines makes a test of the reals x, in a file whose lines are given with slashes between them.
func lines(name, text, want string) readTest {
	return readTest{name, reals, "a.csv", strings.ReplaceAll(text, " / ", "\n") + "\n", want}
}

var footerTests = []readTest{
	lines("total above a share", "name,x / Bob,1 / Al,2 / Total,3 / Share,100", `error: a.csv:4: a row near the end, "To`),
	lines("extremes above a range", "name,x / Bob,1 / Al,2 / Min,1 / Max,2 / Range,1", "error: a.csv:4: a row near"),
	lines("long footer", "name,x / Bob,1 / Mean,1 / a,1 / b,1 / c,1 / d,1 / e,1 / f,1 / g,1", "error: a.csv:3: a row near"),
	lines("too far up for a footer", "name,x / Bob,1 / Mean,2 / a,3 / b,4 / c,5 / d,6 / e,7 / f,8 / g,9 / h,0",
		"n=10 {x:[1,2,3,4,5,6,7,8,9,0]}"),
	lines("two without labels", "name,x / Bob,1 / Al,2 / ,3 / ,1.5", "error: a.csv:4: only a row near the end has no label"),
	lines("two without years", "year,x / 2020,1 / 2021,2 / ,3 / ,1.5", "error: a.csv:4: only a row near the end has no"),
	lines("no label above a share", "name,x / Bob,1 / Al,2 / ,3 / Share,100", "error: a.csv:4: only a row near the end"),
	lines("no label on the right", "x,name / 1,Bob / 2,Al / 3,", "error: a.csv:4: only the last row has no label in column 2"),
	lines("subtotal without a year", "region,year,x / N,2020,1 / N,2021,2 / N,,3", "error: has no label in column 2"),
	lines("average under years", "region,year,x / N,2020,1 / N,2021,2 / N,Average,1.5", `error: a.csv:4: the last row, "Av`),
	lines("average of each group", "region,year,x / N,2020,1 / N,Mean,1 / S,2020,2 / S,Mean,2", "error: looks like a summary"),
	lines("average under products", "shop,kind,x / N,tea,1 / N,rice,2 / N,Mean price,1.5", "error: looks like a summary"),
	lines("average on the right", "name,x,kind / Bob,1,a / Al,2,b / Both,1.5,Mean", "error: looks like a summary"),
	lines("word under years", "year,x / 2020,1 / 2021,2 / Change,3", `error: a.csv:4: "Change" is at the foot of a column`),
	lines("words under numbers", "d,k,x / N,,1 / N,1.5,2 / N,Rise,3 / N,Fall,4", `error: a.csv:4: "Rise" is at the foot`),
	lines("word under later dates", "d,when,x / N,2024-03-04,1 / N,Change,3", `error: "Change" is at the foot`),
	lines("two notes", "d,x / Chad,1 / Source: UN, / Draft,", "error: a.csv:3: the row that starts with"),

	lines("categories", "grade,x / good,1 / average,2 / poor,3 / good,4", "n=4 {x:[1,2,3,4]}"),
	lines("categories beside names", "name,grade,x / A,good,1 / B,average,2 / C,good,3 / D,average,4", "n=4 {x:[1,2,3,4]}"),
	lines("categories beside dates", "d,grade,x / 2024-03-04,good,1 / 2024-03-05,average,2", "n=2 {x:[1,2]}"),
	lines("remarks", "name,x,remark / Bob,1,late / Al,2,all good / Cy,3,", "n=3 {x:[1,2,3]}"),
	lines("remark after none", "name,x,remark / Bob,1, / Al,2,late", "n=2 {x:[1,2]}"),
	lines("word among numbers", "name,age,x / Bob,30,1 / Al,unknown,2 / Cy,41,3", "n=3 {x:[1,2,3]}"),
	lines("words here and there", "floor,x / 1,1 / G,2 / 2,3 / G,4", "n=4 {x:[1,2,3,4]}"),
	lines("missing under numbers", "name,age,x / Bob,30,1 / Al,NA,2 / Cy,,3", "n=3 {x:[1,2,3]}"),
	lines("shorter column first", "w,x / 0.5,1 / 0.25,2 / ,3 / ,4", "n=4 {x:[1,2,3,4]}"),
	lines("label for a group", "region,town,x / N,a,1 / ,b,2 / ,c,3", "n=3 {x:[1,2,3]}"),

	lines("footer far below the header", "name,x"+strings.Repeat("\n", maxTitleRows)+"Bob,1 / Al,2 / Mean,1.5",
		"error: looks like a summary"),

	lines("unit or label", "name,x / day, / 1,2", `error: a.csv:2: the row that starts with "day" may be data`),
	lines("index or label", "name,x / date, / 1,2", `error: "date" may be data`),
	lines("word under a price", "price,x / halted, / 1,2", `error: "halted" may be data`),
	lines("name of an index", ",x / day, / 1,2", "n=1 {x:[2]}"),
	lines("unit of the first column", "x,z / m, / 1,2", "n=1 {x:[1]}"),
}

var commentTests = []readTest{
	lines("row commented out", "name,x / Bob,1 / #Al,2 / Cy,3", "error: a.csv:3: the row starts with #"),
	lines("first row commented out", "name,x / # Bob,1 / Al,2", "error: a.csv:2: the row starts with #"),
	lines("last row commented out", "name,x / Bob,1 / #Al,2", "error: a.csv:3: the row starts with #"),
	lines("date commented out", "d,x / 2024-03-04,1 / #2024-03-05,2 / 2024-03-06,3", "error: a.csv:3: the row starts with #"),
	lines("unlabelled row commented out", "d,x / ,1 / #,2 / ,3", "error: a.csv:3: the row starts with #"),
	lines("value commented out", "x,z / 1,1 / #2,2 / 3,3", "error: a.csv:3: the row starts with #"),
	lines("remark between rows", "name,x / Bob,1 / # moved / Al,2", "error: a.csv:3: the row starts with #"),
	lines("labels with a hash", "rank,x / #1,5 / #2,6", "n=2 {x:[5,6]}"),
	lines("missing label", "name,x / Bob,1 / #N/A,2 / Cy,3", "n=3 {x:[1,2,3]}"),
	lines("hash in a later column", "name,tag,x / Bob,a,1 / Al,#b,2", "n=2 {x:[1,2]}"),
}

var trailingTests = []readTest{
	lines("trailing commas", "x,z / 1,2, / 3,4,", "n=2 {x:[1,3]}"),
	lines("trailing commas in one column", "x / 1.5, / 2.5,", `error: "1.5," is not a number, as it ends in a comma`),
	lines("trailing commas after semicolons", "z;x / 1;2, / 3;4,", "error: remove the commas that trail the rows"),
	{"trailing commas but for the last", reals, "x=@a.csv", "1,\n2,\n3\n", "error: a.csv:3: line 1 ends in a separator"},
}

var csvTests = slices.Concat(layoutTests, missingTests, clockTests, headerTests, doubtTests, footerTests, commentTests,
	trailingTests)

func TestCSV(t *testing.T) { runAll(t, csvTests) }

func TestCSVAcrossBlocks(t *testing.T) {
	defer func(usual int) { blockSize = usual }(blockSize)
	for blockSize = 1; blockSize < 16; blockSize += 2 {
		runAll(t, csvTests)
	}
}

// TestFeedAgreesWithFile takes each file of the one input x a row at a time.
func TestFeedAgreesWithFile(t *testing.T) {
	for _, test := range csvTests {
		needsLaterRows := test.name == "late decimal comma"
		if test.args != "a.csv" || test.declarations != reals || needsLaterRows {
			continue
		}
		feed := NewFeed(strings.NewReader(test.content))
		if !feed.Follow(system(t, reals), []string{"x"}, "n") {
			continue // it is copied to a file
		}
		var values []string
		cell := eval.NewArray(ir.Real, []int{1})
		count, err := feed.Read(map[string]eval.Array{"x": cell})
		for ; count == 1; count, err = feed.Read(map[string]eval.Array{"x": cell}) {
			values = append(values, FormatScalar(ir.Real, cell.At(0)))
		}
		got := fmt.Sprintf("n=%d {x:[%s]}", len(values), strings.Join(values, ","))
		if refused := strings.HasPrefix(test.want, "error: "); refused != (err != nil) || !refused && got != test.want {
			t.Errorf("%s: got %s, %v, want %s", test.name, got, err, test.want)
		}
	}
}

func TestMissingInputNamesTheEncoding(t *testing.T) {
	in := newInputs(system(t, pair))
	must(t, in.addCSV("a.csv", csvInMemory([]byte("x,z\xa0\n1,2\n"))))
	if err := in.Fit(in.Complete); err == nil || !strings.Contains(err.Error(), "a.csv is not UTF-8") {
		t.Errorf("got %v", err)
	}
}
