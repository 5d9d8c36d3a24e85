#include <kduel/player/python/interpreter.hpp>

#include <kduel/workload/errors.hpp>

namespace kduel::python {

json ask(const char* name, json arguments) {
  arguments["ask"] = name;
  const char* text = attached.ask(dump(arguments).c_str());
  json reply = parse_json(text != nullptr ? text : R"({"failure": "Python was interrupted"})");
  if (!reply.contains("failure")) { return std::move(reply["answer"]); }
  const auto words = reply["failure"].get<std::string>();
  if (reply.value("is_skip", false)) { skip(words); }
  throw std::runtime_error(words);
}

void call(int case_number, abi::variant_stage stage) {
  if (attached.call(case_number, static_cast<int>(stage))) { return; }
  ask("raise_failure");
  throw std::runtime_error("Python was interrupted");
}

}  // namespace kduel::python
