unit_tests += %D%/history.test %D%/settings.test
%C%_history_test_SOURCES = %D%/history.c
%C%_settings_test_SOURCES = %D%/settings.c
