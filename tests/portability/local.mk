EXTRA_DIST += %D%/compile %D%/spills.cl
