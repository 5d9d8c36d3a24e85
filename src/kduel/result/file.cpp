#include <kduel/result/file.hpp>

#include <kduel/result/import/import.hpp>
#include <kduel/result/result_json.hpp>

namespace kduel {

namespace {
constexpr int format_version = 1;
constexpr std::string_view result_format = "kduel-result";
constexpr std::string_view journal_start = R"({"format":"kduel-journal")";

json summary_of(const result& whole, std::string_view format) {
  json object{{"format", format}, {"version", format_version}};
  write_summary(object, whole);
  return object;
}

result read_versioned(const json& object) {
  if (const auto& version = object.at("version"); version != format_version) {
    fail_input("it has format version {}, and this kduel reads version {}; upgrade kduel", dump(version),
               format_version);
  }
  result whole;
  read_summary(object, whole);
  return whole;
}

/// The library's message without its "[json.exception...]" tag.
std::string_view cause_of(const std::exception& problem) {
  const std::string_view text = problem.what();
  return text.starts_with("[json.") ? text.substr(text.find("] ") + 2, 300) : text;
}

result read_document(const json& document) {
  result whole = read_versioned(document);
  const auto found = document.find("cases");
  if (found == document.end()) { return whole; }
  for (const auto& one : found->get_ref<const json::array_t&>()) {
    try {
      whole.cases.push_back(one.get<case_result>());
    } catch (const std::exception& problem) { fail_input("case {}: {}", whole.cases.size() + 1, cause_of(problem)); }
  }
  return whole;
}

result parse_result(std::string_view text, const fs::path& path) {
  if (text.starts_with(journal_start)) {
    auto journal = parse_journal(text);
    if (!journal) { fail_input("the journal ends within its first line"); }
    for (auto& [number, one] : journal->cases) { journal->header.cases.push_back(std::move(one)); }
    return std::move(journal->header);
  }
  if (text.find(result_format) != std::string_view::npos) {
    const json document = parse_json(text);
    if (document.contains("format") && document["format"] == result_format) { return read_document(document); }
  }
  return import_result(text, path);
}
}  // namespace

std::string serialize(const result& saved) {
  // One member or case a line: small, and a changed case is a changed line in a diff.
  std::string text = "{\n";
  const json summary = summary_of(saved, result_format);
  for (const auto& member : summary.items()) {
    text += fmt::format("\"{}\": {},\n", member.key(), dump(member.value()));
  }
  text += "\"cases\": [";
  for (const auto& one : saved.cases) { text.append(&one == saved.cases.data() ? "\n" : ",\n").append(dump(one)); }
  return text += "\n]\n}\n";
}

result load_result(const fs::path& path) {
  const std::string text = read_file(path);
  try {
    return parse_result(text, path);
  } catch (const std::exception& problem) { fail_input("{}: {}", path.string(), cause_of(problem)); }
}

std::string journal_header(const result& started) {
  json header = summary_of(started, "kduel-journal");
  header["complete"] = false;
  return dump(header) + "\n";
}

std::string journal_entry(std::size_t number, const case_result& finished) {
  return fmt::format("{{\"number\":{},\"case\":{}}}\n", number, dump(finished));
}

std::optional<journal_content> parse_journal(std::string_view text) {
  std::optional<journal_content> content;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string_view::npos; start = end + 1) {
    try {
      const json line = parse_json(text.substr(start, end - start));
      if (content) {
        content->cases[line.at("number").get<std::size_t>()] = line.at("case").get<case_result>();
      } else {
        content.emplace().header = read_versioned(line);
      }
    } catch (const json::exception&) {
      break;  // a crash of the machine can leave rubbish after the last line that reached the disk
    }
    content->whole_bytes = end + 1;
  }
  return content && content->whole_bytes > 0 ? content : std::nullopt;
}

}  // namespace kduel
