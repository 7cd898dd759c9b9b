exports_files(["bin/buildbox-casd"])
