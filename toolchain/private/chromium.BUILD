exports_files(["bin/chromium"])
