module planproof.test/instrument

go 1.22
