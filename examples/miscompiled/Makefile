ledger: ledger.o
