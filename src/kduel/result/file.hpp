// Result files: kduel's own, its journals, and those of other tools.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/result/result.hpp>

namespace kduel {

/// Cuts absolute paths out of all text, as a journal does.
std::string serialize(const result& saved);

/// Reads a kduel result or journal, NVBench JSON or Google Benchmark JSON. Anything else fails as bad input.
result load_result(const fs::path& path);

/// Whether the file says that it is a result or a journal of kduel's. Fails as bad input if it cannot be read.
bool is_own_result(const fs::path& path);

/// A journal is one such line, and then a journal_entry for each case. A later entry replaces one of the same number.
std::string journal_header(const result& started);
std::string journal_entry(std::size_t number, const case_result& finished);

struct journal_content {
  result header;
  std::map<std::size_t, case_result> cases;
  std::size_t whole_bytes = 0;  // up to the end of the last whole line
};

/// Empty if not even the header was written in full.
std::optional<journal_content> parse_journal(std::string_view text);

}  // namespace kduel
