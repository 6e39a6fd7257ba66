unit_tests += %D%/parts.test
script_tests += %D%/browser.sh %D%/server.sh %D%/training.sh %D%/web-page.sh
%C%_parts_test_SOURCES = %D%/parts.c
fuzz_sources += %D%/fuzz.c
EXTRA_DIST += %D%/chromium.mjs %D%/driver.mjs %D%/handing-over.mjs %D%/lib.sh %D%/page.mjs \
	%D%/tunnel.mjs %D%/web-page.mjs
