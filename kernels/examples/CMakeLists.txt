kduel_bundle(sum sum.cpp)
