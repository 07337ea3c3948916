# R reads this file as R_MAKEVARS_USER, so that only the units that depend on a change are rebuilt.
# The tests need no more than -O1, which compiles faster.
CXX20FLAGS += -O1 -MMD -MP
-include $(OBJECTS:.o=.d)
