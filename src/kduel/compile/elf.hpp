// The little of the ELF format that kduel needs: sections, library names and symbol bindings.
#pragma once

#include <kduel/base/text.hpp>

#include <elf.h>

#include <cstdint>
#include <map>

namespace kduel {

/// A 64-bit ELF file in memory. Anything else, or a damaged one, fails as not measured.
class elf_file {
 public:
  elf_file(std::string bytes, std::string name);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  /// The libraries that it asks the loader for.
  [[nodiscard]] strings needed() const;

  /// The symbols that it offers to others, or those that it wants from them. Weak ones are left out.
  [[nodiscard]] strings dynamic_symbols(bool defined) const;

  /// Empty if it has none.
  [[nodiscard]] std::string soname() const;

  /// Renames its own name and those that it needs, in place: each new name must be no longer than the old.
  void rename_libraries(const std::map<std::string, std::string>& new_names);

  /// The loader keeps one copy of a "unique" symbol for the whole process, even across RTLD_LOCAL.
  void demote_unique_symbols();

  /// What it takes in memory.
  [[nodiscard]] std::size_t loaded_bytes() const;

  /// Its instructions and constants.
  [[nodiscard]] std::string machine_code() const;

 private:
  template <class T>
  [[nodiscard]] T read(std::size_t offset) const;

  /// Where in the file the strings of the dynamic entries with `tag` start.
  [[nodiscard]] std::vector<std::size_t> name_offsets(std::int64_t tag) const;

  std::string bytes_;
  std::string name_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace kduel
