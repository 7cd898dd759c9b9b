exports_files(["link/mimalloc.o"])
