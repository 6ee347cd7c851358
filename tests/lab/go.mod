module github.com/fairlead-lb/fairlead/tests/lab

go 1.25.0
