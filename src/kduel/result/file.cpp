#include <kduel/result/file.hpp>

#include <kduel/result/import/import.hpp>
#include <kduel/result/migration.hpp>
#include <kduel/result/result_json.hpp>

namespace kduel {

namespace {
constexpr int format_version = 2;
constexpr std::string_view result_format = "kduel-result";
constexpr std::string_view journal_start = R"({"format":"kduel-journal")";

/// Members by which cases and sides are told apart and matched.
bool holds_names(std::string_view member) {
  static const strings members{"workload", "axes",    "axis_defaults",  "selection",
                               "label",    "variant", "former_variant", "against"};
  return contains(members, member);
}

void cut_paths(json& part, bool is_name) {
  if (part.is_string()) {
    auto& text = part.get_ref<std::string&>();
    text = is_name ? portable_name(text) : without_absolute_paths(text);
  } else if (part.is_array()) {
    for (auto& item : part.get_ref<json::array_t&>()) { cut_paths(item, is_name); }
  } else if (part.is_object()) {
    json::object_t members;
    members.reserve(part.size());
    for (auto& [key, held] : part.get_ref<json::object_t&>()) {
      cut_paths(held, is_name || holds_names(key));
      members.emplace_back(portable_name(key), std::move(held));
    }
    part = std::move(members);
  }
}

/// Everything that goes into a file passes through here, so no absolute path does, whoever wrote the text.
json shareable(json part) {
  cut_paths(part, false);
  return part;
}

json summary_of(const result& whole, std::string_view format) {
  json object{{"format", format}, {"version", format_version}};
  write_summary(object, whole);
  return shareable(std::move(object));
}

bool is_version_1(const json& summary) { return summary.at("version") == 1; }

result read_versioned(json summary, std::vector<case_result> cases) {
  const bool is_old = is_version_1(summary);
  if (!is_old && summary["version"] != format_version) {
    fail_input("it has format version {}, and this kduel reads up to version {}; upgrade kduel",
               dump(summary["version"]), format_version);
  }
  if (is_old) { version1::rename_members(summary); }
  result whole{.cases = std::move(cases)};
  read_summary(summary, whole);
  if (is_old) { version1::migrate(whole); }
  return whole;
}

/// The library's message without its "[json.exception...]" tag.
std::string_view cause_of(const std::exception& problem) {
  const std::string_view text = problem.what();
  return text.starts_with("[json.") ? text.substr(text.find("] ") + 2, 300) : text;
}

/// Empty if it is JSON of another kind. Cases are read one by one: as JSON values they take twice the room.
std::optional<result> read_document(std::string_view text) {
  std::vector<case_result> cases;
  std::string first_fault;  // it must wait, since a later version explains it better
  const auto take_case = [&](const json& one) {
    try {
      if (first_fault.empty()) { cases.push_back(one.get<case_result>()); }
    } catch (const std::bad_alloc&) { throw; } catch (const std::exception& problem) {
      first_fault = fmt::format("case {}: {}", cases.size() + 1, cause_of(problem));
    }
  };
  json summary = parse_json(text, {"cases", take_case});
  if (!summary.contains("format") || summary["format"] != result_format) { return std::nullopt; }
  if (!summary.value("cases", json::array()).is_array()) { first_fault = "\"cases\" is not a list"; }
  result whole = read_versioned(std::move(summary), std::move(cases));
  if (!first_fault.empty()) { fail_input("{}", first_fault); }
  return whole;
}

bool may_be_json_object(std::string_view start) {
  const std::size_t first = start.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return first != std::string_view::npos && start[first] == '{';
}

result parse_result(std::string_view text, const fs::path& path) {
  if (text.starts_with(journal_start)) {
    auto journal = parse_journal(text);
    if (!journal) { fail_input("the journal ends within its first line"); }
    for (auto& [number, one] : journal->cases) { journal->header.cases.push_back(std::move(one)); }
    return std::move(journal->header);
  }
  if (text.find(result_format) != std::string_view::npos) {
    if (auto own = read_document(text)) { return std::move(*own); }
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
  for (const auto& one : saved.cases) {
    text.append(&one == saved.cases.data() ? "\n" : ",\n").append(dump(shareable(one)));
  }
  return text += "\n]\n}\n";
}

bool is_own_result(const fs::path& path) {
  const std::string text = read_file_if(path, may_be_json_object);
  return text.starts_with(journal_start) || text.find(fmt::format("\"{}\"", result_format)) != std::string::npos;
}

result load_result(const fs::path& path) {
  const std::string text = read_file_if(path, may_be_json_object);
  try {
    return parse_result(text, path);
  } catch (const std::bad_alloc&) {
    fail_unmeasured("there is not enough memory to read {}", path.string());
  } catch (const std::exception& problem) { fail_input("{}: {}", path.string(), cause_of(problem)); }
}

std::string journal_header(const result& started) {
  json header = summary_of(started, "kduel-journal");
  header["complete"] = false;
  return dump(header) + "\n";
}

std::string journal_entry(std::size_t number, const case_result& finished) {
  return fmt::format("{{\"number\":{},\"case\":{}}}\n", number, dump(shareable(finished)));
}

std::optional<journal_content> parse_journal(std::string_view text) {
  std::optional<journal_content> content;
  bool is_old = false;
  for (std::size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string_view::npos; start = end + 1) {
    try {
      const json line = parse_json(text.substr(start, end - start));
      if (content) {
        auto one = line.at("case").get<case_result>();
        if (is_old) { version1::migrate(one); }
        content->cases[line.at("number").get<std::size_t>()] = std::move(one);
      } else {
        content.emplace().header = read_versioned(line, {});
        is_old = is_version_1(line);
      }
    } catch (const json::exception&) {
      break;  // a crash of the machine can leave rubbish after the last line that reached the disk
    }
    content->whole_bytes = end + 1;
  }
  return content && content->whole_bytes > 0 ? content : std::nullopt;
}

}  // namespace kduel
