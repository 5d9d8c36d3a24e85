// The little of the ELF format that kduel needs: sections, symbols and relocations.
#pragma once

#include <kduel/base/text.hpp>

#include <elf.h>

#include <cstdint>

namespace kduel {

struct elf_section {
  Elf64_Shdr header{};
  std::string_view name;
  std::string_view bytes;  // empty if it takes no room in the file
  std::vector<Elf64_Rela> relocations;
};

struct elf_symbol {
  std::string_view name;
  int type = STT_NOTYPE;
  int binding = STB_LOCAL;
  std::size_t section = 0;  // 0 if it lies in none
  std::uint64_t value = 0;
  std::uint64_t size = 0;
};

/// A 64-bit ELF file in memory. Anything else, or a damaged one, fails as not measured.
class elf_file {
 public:
  elf_file(std::string bytes, std::string name);

  /// What it takes in memory.
  [[nodiscard]] std::size_t loaded_bytes() const;

  [[nodiscard]] int machine() const;

  /// These refer to the file's bytes.
  [[nodiscard]] std::vector<elf_section> sections() const;
  [[nodiscard]] std::vector<elf_symbol> symbols() const;

 private:
  template <class T>
  [[nodiscard]] T read(std::size_t offset) const;

  [[nodiscard]] bool takes_room(const Elf64_Shdr& section) const;
  [[nodiscard]] std::string_view text_in(std::size_t table, std::size_t offset) const;

  std::string bytes_;
  std::string name_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace kduel
