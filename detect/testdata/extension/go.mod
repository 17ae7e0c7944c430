module example.com/extension

go 1.26.5

require github.com/scandetect/scandetect v0.0.0

replace github.com/scandetect/scandetect => ../../..
