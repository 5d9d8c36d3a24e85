#include <kduel/compile/elf_digest.hpp>

#include <kduel/base/digest.hpp>
#include <kduel/compile/machine_code.hpp>

#include <fmt/format.h>

#include <set>

namespace kduel {

namespace {
constexpr std::size_t most_padding = 64;
constexpr std::size_t longest_text = 1 << 16;
constexpr std::string_view any_source = "\1source";

bool has(const elf_section& section, std::uint64_t flag) { return (section.header.sh_flags & flag) != 0; }
bool holds_strings(const elf_section& section) { return has(section, SHF_STRINGS) && section.header.sh_entsize == 1; }

bool is_loaded(const elf_section& section) {
  const bool names_its_file = section.name == "__nv_module_id" || section.name.starts_with(".nvHR");
  const bool describes_a_kernel = section.name.starts_with(".nv.info");
  return describes_a_kernel || (has(section, SHF_ALLOC) && section.header.sh_type != SHT_NOTE && !names_its_file &&
                                !section.name.starts_with(".nv.merc") && !holds_device_code(section));
}

/// Constants are taken one by one, since a path of another length moves all that follows it. A place is then told
/// by the piece that it lies in, and not by its offset in the section.
class layout {
 public:
  layout(const elf_file& elf, const stand_ins& neutral)
      : elf_(elf), neutral_(neutral), sections_(elf.sections()), symbols_(elf.symbols()), pieces_(sections_.size()) {
    std::vector<std::vector<const elf_symbol*>> within(sections_.size());
    for (const auto& symbol : symbols_) {
      if (symbol.section != 0 && symbol.type != STT_SECTION) { within[symbol.section].push_back(&symbol); }
    }
    for (std::size_t i = 0; i < sections_.size(); ++i) {
      if (!is_loaded(sections_[i])) { continue; }
      if (holds_strings(sections_[i])) {
        add_strings(i);
      } else {
        add_pieces(i, within[i]);
      }
    }
  }

  [[nodiscard]] elf_digest digest() const {
    strings code = contents_;
    code.insert(code.end(), texts_.begin(), texts_.end());
    for (std::size_t i = 0; i < sections_.size(); ++i) {
      if (!is_loaded(sections_[i])) { continue; }
      for (const auto& relocation : sections_[i].relocations) {
        code.push_back(fmt::format("{} {} {}", place(i, static_cast<std::int64_t>(relocation.r_offset)),
                                   ELF64_R_TYPE(relocation.r_info), target_of(relocation, sections_[i])));
      }
    }
    elf_digest made{digest_of(code)};
    std::set<std::string> names;
    for (const auto& symbol : symbols_) {
      if (symbol.section == 0) { continue; }
      const std::string at = place(symbol.section, static_cast<std::int64_t>(symbol.value));
      if (symbol.type == STT_FUNC) { made.functions.emplace(symbol.name, at); }
      if (symbol.binding != STB_LOCAL) {
        names.insert(fmt::format("{} {} {}", without_file_tags(symbol.name), symbol.binding, at));
      }
    }
    made.names = digest_of(strings(names.begin(), names.end()));
    return made;
  }

 private:
  [[nodiscard]] std::string neutral_text(std::string_view bytes) const {
    std::string text(bytes);
    if (const auto kernel = neutral_.kernels.find(text); kernel != neutral_.kernels.end()) {
      return "\1kernel " + kernel->second;
    }
    if (text.size() > longest_text) { return text; }
    for (const auto& path : neutral_.source_paths) {
      for (std::size_t at = 0; (at = text.find(path, at)) != std::string::npos; ++at) {
        text.replace(at, path.size(), any_source);
      }
    }
    return without_file_tags(text);
  }

  /// The linker pools these, so each is known by its text alone.
  void add_strings(std::size_t index) {
    std::int64_t at = 0;
    for (const auto& text : split(sections_[index].bytes, '\0')) {
      const std::string neutral = neutral_text(text);
      const std::string& known_as = pieces_[index][at] = neutral == any_source ? neutral : digest_of(neutral);
      if (!text.empty()) { texts_.insert(known_as); }
      at += std::ssize(text) + 1;
    }
  }

  void add_pieces(std::size_t index, const std::vector<const elf_symbol*>& symbols) {
    const elf_section& section = sections_[index];
    contents_.push_back(fmt::format("{} {} {} {}", section.name.substr(0, section.name.find("._")),
                                    section.header.sh_type, section.header.sh_flags, section.header.sh_addralign));
    const bool may_hold_text = !has(section, SHF_EXECINSTR) && !section.bytes.empty() &&
                               (!has(section, SHF_WRITE) || section.name == ".nv.global.init");
    if (!may_hold_text) {
      add_piece(index, 0, fmt::format("{} {}", section.header.sh_size, digest_of(section.bytes)));
      return;
    }
    std::set<std::size_t> used;
    std::set<std::size_t> edges{0, section.bytes.size()};
    for (const auto& relocation : section.relocations) { used.insert(relocation.r_offset); }
    for (const elf_symbol* symbol : symbols) {
      used.insert(symbol->value);
      edges.insert({symbol->value, symbol->value + symbol->size});
    }
    for (auto edge = edges.begin(); *edge < section.bytes.size(); ++edge) {
      const std::string_view bytes = section.bytes.substr(*edge, *std::next(edge) - *edge);
      const bool is_padding = *edge > 0 && bytes.size() < most_padding &&
                              bytes.find_first_not_of('\0') == std::string_view::npos &&
                              used.lower_bound(*edge) == used.lower_bound(*std::next(edge));
      if (!is_padding) { add_piece(index, static_cast<std::int64_t>(*edge), digest_of(neutral_text(bytes))); }
    }
  }

  void add_piece(std::size_t section, std::int64_t offset, std::string content) {
    pieces_[section][offset] = std::to_string(contents_.size());
    contents_.push_back(std::move(content));
  }

  [[nodiscard]] std::string place(std::size_t section, std::int64_t offset) const {
    const auto& pieces = pieces_[section];
    if (pieces.empty()) { return std::string(sections_[section].name); }
    const auto piece = std::prev(pieces.upper_bound(std::max<std::int64_t>(offset, 0)));
    if (piece->second == any_source) { return piece->second; }  // code may skip its folders, however long they are
    return fmt::format("{}+{}", piece->second, offset - piece->first);
  }

  [[nodiscard]] std::string target_of(const Elf64_Rela& relocation, const elf_section& from) const {
    const std::size_t index = ELF64_R_SYM(relocation.r_info);
    const elf_symbol symbol = index < symbols_.size() ? symbols_[index] : elf_symbol{};
    if (symbol.section == 0) {
      return fmt::format("{} {} {} {} {}", without_file_tags(symbol.name), symbol.binding, symbol.value, symbol.size,
                         relocation.r_addend);
    }
    if (symbol.type != STT_SECTION) {
      const std::string at = place(symbol.section, static_cast<std::int64_t>(symbol.value));
      return at == any_source ? at : fmt::format("{} {}", at, relocation.r_addend);
    }
    // An x86 instruction counts from its own end, so it names a place four bytes before the one that it means.
    const bool counts_from_end =
        elf_.machine() == EM_X86_64 && has(from, SHF_EXECINSTR) && ELF64_R_TYPE(relocation.r_info) == R_X86_64_PC32;
    return place(symbol.section, relocation.r_addend + (counts_from_end ? 4 : 0));
  }

  const elf_file& elf_;
  const stand_ins& neutral_;
  std::vector<elf_section> sections_;
  std::vector<elf_symbol> symbols_;
  std::vector<std::map<std::int64_t, std::string>> pieces_;  // for each section, what starts at an offset
  strings contents_;
  std::set<std::string> texts_;
};
}  // namespace

bool holds_device_code(const elf_section& section) {
  return section.name == ".nv_fatbin" || section.name == "__nv_relfatbin";
}

elf_digest digest_of_elf(const elf_file& elf, const stand_ins& neutral) { return layout(elf, neutral).digest(); }

}  // namespace kduel
