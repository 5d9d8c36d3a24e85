#include <kduel/report/kernel_names.hpp>

#include <kduel/report/wording.hpp>

#include <algorithm>

namespace kduel::report {

namespace {
constexpr std::size_t longest_name = 90;
constexpr std::size_t longest_difference = 50;

/// Without the return type, the parameters and anonymous namespaces.
std::string bare_name(std::string_view name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  if (name.starts_with("void ")) { name.remove_prefix(5); }
  std::string bare;
  for (int level = 0; !name.empty();) {
    if (name.starts_with(anonymous)) {
      name.remove_prefix(anonymous.size());
      continue;
    }
    if (name[0] == '(' && level == 0 && !bare.empty()) { break; }
    level += name[0] == '<' ? 1 : name[0] == '>' ? -1 : 0;
    bare += name[0];
    name.remove_prefix(1);
  }
  return bare;
}

/// The last `parts` parts of a qualified name.
std::string_view tail_of(std::string_view name, int parts) {
  std::size_t at = name.size() + 1;
  for (; parts > 0; --parts) {
    at = at == 0 ? std::string_view::npos : name.rfind("::", at - 1);
    if (at == std::string_view::npos) { return name; }
  }
  return name.substr(at + 2);
}

/// Template arguments lose their namespaces. If that is not enough, only those from outside CCCL stay: they are what
/// tells one use of a library's kernel from another.
std::string short_name(std::string_view name) {
  const std::string bare = bare_name(name);
  std::string_view rest = std::string_view(bare).substr(std::min(bare.find('<'), bare.size()));
  const std::string function(tail_of(std::string_view(bare).substr(0, bare.size() - rest.size()), 2));
  std::string outline = function;
  strings own;
  while (!rest.empty()) {
    const std::string_view word = rest.substr(0, std::max<std::size_t>(rest.find_first_of("<>(), *&"), 1));
    const std::string root(word.substr(0, word.find("::")));
    const std::string tail(root.empty() ? word : tail_of(word, 1));
    outline += tail;
    if (root != word && !contains({"", "cub", "thrust", "cuda", "std"}, root) && !contains(own, tail)) {
      own.push_back(tail);
    }
    rest.remove_prefix(word.size());
  }
  const bool whole = outline.size() <= longest_name || own.empty();
  return clipped(whole ? outline : fmt::format("{}<... {} ...>", function, join(own, ", ")), longest_name);
}

/// The names and numbers in a kernel's template arguments and parameters, without their namespaces.
strings words_of(std::string_view name) {
  strings words;
  while (!name.empty()) {
    const std::size_t end = std::min(name.find_first_of("<>(), *&"), name.size());
    if (end > 0) { words.emplace_back(tail_of(name.substr(0, end), 1)); }
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return words;
}

/// For each of several names, its word at each place where it parts from another.
std::vector<strings> differences_of(const std::vector<std::string_view>& names) {
  std::vector<strings> words;
  words.reserve(names.size());
  for (const std::string_view name : names) { words.push_back(words_of(name)); }
  std::vector<strings> differences;
  for (const auto& own : words) {
    std::set<strings::const_iterator> partings;
    for (const auto& other : words) { partings.insert(std::ranges::mismatch(own, other).in1); }
    partings.erase(own.end());
    strings& found = differences.emplace_back();
    for (const auto word : partings) { found.push_back(*word); }
  }
  return differences;
}
}  // namespace

std::string function_name(std::string_view name) {
  const std::string bare = bare_name(name);
  const std::string_view last = tail_of(std::string_view(bare).substr(0, bare.find('<')), 1);
  return std::string(last.substr(last.rfind(' ') + 1));
}

std::set<std::string> words_in(std::string_view name) {
  std::string spaced(name);
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  const strings words = split(spaced, ' ');
  std::set<std::string> distinct(words.begin(), words.end());
  distinct.erase("");
  return distinct;
}

std::map<std::string_view, std::string> short_names(const std::set<std::string_view>& names) {
  std::map<std::string, std::vector<std::string_view>> alike;
  for (const std::string_view name : names) { alike[short_name(name)].push_back(name); }
  std::map<std::string_view, std::string> shortened;
  std::map<std::string, int> uses;
  for (const auto& [common, members] : alike) {
    const std::vector<strings> differences = differences_of(members);
    for (std::size_t at = 0; at < members.size(); ++at) {
      std::string text = common;
      if (!differences[at].empty()) { text += " [" + clipped(join(differences[at], ", "), longest_difference) + "]"; }
      const int use = ++uses[text];
      shortened[members[at]] = use == 1 ? text : fmt::format("{} ({})", text, use);
    }
  }
  return shortened;
}

}  // namespace kduel::report
