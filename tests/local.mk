# Each folder's local.mk adds its cmocka programs to unit_tests.
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/support.c tests/support/support.h
tests_libsupport_la_LIBADD = libinternal.la $(CMOCKA_LIBS)
AM_CPPFLAGS += -I$(srcdir)/tests
LDADD = tests/libsupport.la
check_PROGRAMS += $(unit_tests)

include tests/formats/local.mk
include tests/dataset/local.mk
