unit_tests += \
	%D%/mcmc.test \
	%D%/refine.test \
	%D%/resources.test \
	%D%/schedule.test \
	%D%/step.test \
	%D%/update.test
script_tests += %D%/recipes.sh
splat_fixture = $(raster_fixture) %D%/fixture.c %D%/fixture.h
splat_trial = $(splat_fixture) %D%/trial.c %D%/trial.h
%C%_step_test_SOURCES = %D%/step.c $(splat_trial)
%C%_update_test_SOURCES = %D%/update.c $(splat_trial)
%C%_mcmc_test_SOURCES = %D%/mcmc.c $(splat_fixture)
%C%_refine_test_SOURCES = %D%/refine.c $(splat_fixture) \
	%D%/reference_refine.c %D%/reference_refine.h
%C%_schedule_test_SOURCES = %D%/schedule.c $(splat_fixture)
%C%_resources_test_SOURCES = %D%/resources.c $(splat_fixture)
script_tests += %D%/surface.sh
