module github.com/fairlead-lb/fairlead/tests/script

go 1.25.0
