module example.com/server-operator

go 1.26.0
