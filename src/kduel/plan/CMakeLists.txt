kduel_stage(plan SOURCES former.cpp plan.cpp planner.cpp sides.cpp USES kduel_check kduel_result kduel_sweep)
kduel_test(plan_test SOURCES plan_test.cpp LIBRARIES kduel_plan)
