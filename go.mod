module github.com/scandetect/scandetect

go 1.26
