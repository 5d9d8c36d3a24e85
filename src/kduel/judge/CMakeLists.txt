kduel_stage(judge SOURCES judge.cpp plan.cpp tuning.cpp wording.cpp USES kduel_result)
kduel_test(judge_test SOURCES judge_test.cpp LIBRARIES kduel_judge)
