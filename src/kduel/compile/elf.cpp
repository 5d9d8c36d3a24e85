#include <kduel/compile/elf.hpp>

#include <kduel/base/failure.hpp>

#include <algorithm>
#include <cstring>

namespace kduel {

template <class T>
T elf_file::read(std::size_t offset) const {
  if (offset > bytes_.size() || sizeof(T) > bytes_.size() - offset) {
    fail_unmeasured("{} is cut short or damaged", name_);
  }
  T item;
  std::memcpy(&item, bytes_.data() + offset, sizeof item);
  return item;
}

elf_file::elf_file(std::string bytes, std::string name) : bytes_(std::move(bytes)), name_(std::move(name)) {
  if (!bytes_.starts_with(ELFMAG) || read<char>(EI_CLASS) != ELFCLASS64) {
    fail_unmeasured("{} is not a 64-bit ELF file", name_);
  }
  const auto header = read<Elf64_Ehdr>(0);
  if (header.e_shoff == 0) { fail_unmeasured("{} has no section table", name_); }
  const std::size_t count = header.e_shnum != 0 ? header.e_shnum : read<Elf64_Shdr>(header.e_shoff).sh_size;
  for (std::size_t i = 0; i < count; ++i) {
    sections_.push_back(read<Elf64_Shdr>(header.e_shoff + i * sizeof(Elf64_Shdr)));
  }
  for (const auto& section : sections_) {
    const bool fits = section.sh_offset <= bytes_.size() && section.sh_size <= bytes_.size() - section.sh_offset;
    const bool linked = (section.sh_type != SHT_DYNAMIC && section.sh_type != SHT_DYNSYM) || section.sh_link < count;
    if ((!fits && takes_room(section)) || !linked) { fail_unmeasured("{} is cut short or damaged", name_); }
  }
}

std::size_t elf_file::loaded_bytes() const {
  std::size_t total = 0;
  for (const auto& section : sections_) {
    if ((section.sh_flags & SHF_ALLOC) != 0 && section.sh_type != SHT_NOBITS) { total += section.sh_size; }
  }
  return total;
}

int elf_file::machine() const { return read<Elf64_Ehdr>(0).e_machine; }

bool elf_file::takes_room(const Elf64_Shdr& section) const {
  // Relocatable device code has types of its own for global, local, shared and reserved memory.
  const Elf64_Word own = machine() == EM_CUDA ? section.sh_type - SHT_LOPROC : 0;
  return section.sh_type != SHT_NOBITS && section.sh_type != SHT_NULL && own != 7 && own != 9 && own != 10 && own != 21;
}

std::string_view elf_file::text_in(std::size_t table, std::size_t offset) const {
  if (table >= sections_.size() || sections_[table].sh_type != SHT_STRTAB || offset >= sections_[table].sh_size) {
    fail_unmeasured("{} is cut short or damaged", name_);
  }
  return bytes_.c_str() + sections_[table].sh_offset + offset;
}

std::vector<elf_section> elf_file::sections() const {
  const std::size_t stated = read<Elf64_Ehdr>(0).e_shstrndx;
  std::vector<elf_section> all(sections_.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Elf64_Shdr& header = all[i].header = sections_[i];
    all[i].name = text_in(stated == SHN_XINDEX ? sections_[0].sh_link : stated, header.sh_name);
    if (takes_room(header)) { all[i].bytes = std::string_view(bytes_).substr(header.sh_offset, header.sh_size); }
    if (header.sh_info >= all.size()) { continue; }
    auto& relocations = all[header.sh_info].relocations;
    for (std::size_t at = 0; header.sh_type == SHT_RELA && at < header.sh_size; at += sizeof(Elf64_Rela)) {
      relocations.push_back(read<Elf64_Rela>(header.sh_offset + at));
    }
    for (std::size_t at = 0; header.sh_type == SHT_REL && at < header.sh_size; at += sizeof(Elf64_Rel)) {
      const auto relocation = read<Elf64_Rel>(header.sh_offset + at);
      relocations.push_back({relocation.r_offset, relocation.r_info, 0});
    }
  }
  return all;
}

std::vector<elf_symbol> elf_file::symbols() const {
  const auto table = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  const auto long_indices = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB_SHNDX}, &Elf64_Shdr::sh_type);
  std::vector<elf_symbol> all;
  for (std::size_t i = 0; table != sections_.end() && i < table->sh_size / sizeof(Elf64_Sym); ++i) {
    const auto symbol = read<Elf64_Sym>(table->sh_offset + i * sizeof(Elf64_Sym));
    std::size_t section = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : 0;
    if (symbol.st_shndx == SHN_XINDEX && long_indices != sections_.end()) {
      section = read<Elf64_Word>(long_indices->sh_offset + i * sizeof(Elf64_Word));
    }
    all.push_back({text_in(table->sh_link, symbol.st_name), ELF64_ST_TYPE(symbol.st_info),
                   ELF64_ST_BIND(symbol.st_info), section < sections_.size() ? section : 0, symbol.st_value,
                   symbol.st_size});
  }
  return all;
}

}  // namespace kduel
