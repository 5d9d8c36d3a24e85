// The subcommands, and what the command line can say to them. Values are still text here: each command checks its own.
#pragma once

#include <kduel/base/failure.hpp>
#include <kduel/base/text.hpp>

#include <optional>

namespace kduel::cli {

enum class subcommand { run, gate, tune, bisect, compare, build, report, trend, merge, list, init };

struct arguments {
  subcommand command = subcommand::run;
  strings typed;  // everything after the program's name
  strings files;

  std::string output;
  std::string format = "table";
  std::optional<std::string> old_revision;
  std::optional<std::string> new_revision;
  strings axes;
  std::optional<std::string> threshold;
  std::optional<std::string> seed;
  std::optional<std::string> budget;
  std::optional<std::string> timeout;
  std::optional<std::string> shard;
  std::optional<std::string> baseline;
  std::optional<int> soak;
  std::string reference = "old";
  std::string cliff_axis;
  std::string arch;
  std::optional<int> repeats;
  std::optional<int> jobs;
  int device = 0;
  bool dry_run = false;
  bool check_only = false;
  bool profile = false;
  bool resume = false;
  bool build_cost = false;
  bool allow_removed = false;
  bool allow_new = false;
  bool any_gpu = false;
  bool any_build = false;
  bool as_gate = false;
  bool host = false;
  bool python = false;
};

/// Empty if it only had to print help or the version. Fails as bad input.
std::optional<arguments> parse_arguments(int count, char** words);

/// `run` and `gate`.
exit_code run_sweeps(const arguments& given);
exit_code tune(const arguments& given);
exit_code bisect(const arguments& given);
exit_code compare(const arguments& given);
exit_code build(const arguments& given);
exit_code report(const arguments& given);
exit_code trend(const arguments& given);
exit_code merge(const arguments& given);
exit_code list(const arguments& given);
exit_code init(const arguments& given);

}  // namespace kduel::cli
