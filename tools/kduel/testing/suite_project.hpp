// A repository with a benchmark program that reads from plan.txt how each of its benchmarks is to behave.
#pragma once

#include "repository.hpp"

namespace kduel {

class suite_project : public repository {
 protected:
  /// Gates that plan against main, and returns what became of each benchmark.
  std::string gate(int code, std::string_view plan, const strings& options = {}) {
    write("plan.txt", std::string(plan) + end_of_plan);
    strings arguments{"gate", "sweep.json", "--old", "main", "-o", top / "r.json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    last = expect(code, arguments);
    strings states;
    for (const auto& one : checked().cases) {
      const side_result& side = one.sides.back();
      states.emplace_back(side.paired ? name_of(side.paired->verdict)
                                      : (side.presence ? name_of(*side.presence) : name_of(side.status)));
    }
    return join(states, " ");
  }

  std::string end_of_plan;  // the same in every gate of a test
};

}  // namespace kduel
