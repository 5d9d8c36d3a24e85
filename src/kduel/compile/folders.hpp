// Where kduel's own files are. All but the cache are found from the program, so an installation can be moved.
#pragma once

#include <kduel/base/files.hpp>
#include <kduel/base/text.hpp>

#include <functional>
#include <map>
#include <mutex>

namespace kduel {

fs::path header_folder();

/// The folder that holds the `kduel` package, and the library that it loads.
fs::path python_folder();
fs::path python_player();

/// The names of the workloads that were built with kduel.
strings bundled_workloads();
fs::path bundled_module(const std::string& workload);

/// A file or a folder. If there is none, the first is empty and the second fails.
fs::path bundled_sources(const std::string& workload);
fs::path required_bundled_sources(const std::string& workload);

/// Anything in it may be deleted while no kduel is running.
class cache_folder {
 public:
  /// $KDUEL_CACHE, or kduel under the user's cache folder. Evicts old entries if no other kduel is using it.
  cache_folder();
  cache_folder(const cache_folder&) = delete;
  cache_folder& operator=(const cache_folder&) = delete;
  ~cache_folder();

  [[nodiscard]] const fs::path& root() const { return root_; }

  /// The folder `kind`/`key`, made if need be and marked as just used.
  [[nodiscard]] fs::path entry(const char* kind, const std::string& key) const;

  /// An entry that no other kduel touches while this object lasts: the usual one, or a spare if that is taken.
  /// `fill` is called only until it has once succeeded for this key.
  fs::path own_entry(const char* kind, const std::string& key, const std::function<void(const fs::path&)>& fill) const;

  /// A folder that lasts as long as this object.
  [[nodiscard]] const fs::path& scratch() const { return scratch_; }

  /// A new, empty folder within scratch().
  [[nodiscard]] fs::path new_scratch() const;

 private:
  fs::path root_;
  fs::path scratch_;
  descriptor in_use_;
  mutable std::mutex owning_;
  mutable std::map<fs::path, std::pair<fs::path, descriptor>> owned_;  // by kind and key: a folder, and its lock
};

}  // namespace kduel
