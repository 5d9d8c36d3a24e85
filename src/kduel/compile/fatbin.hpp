// Reads the container in which nvcc puts device code into an object.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kduel {

enum class image_kind { ptx, machine_code, other };

struct device_image {
  image_kind kind = image_kind::other;  // the other kind is what -dlto leaves for the linker to compile
  int arch = 0;                         // 90 for sm_90
  bool is_compressed = false;
  std::string_view bytes;
};

/// Fails as not measured if `fatbin` is damaged. `name` is for that message.
std::vector<device_image> images_in(std::string_view fatbin, const std::string& name);

}  // namespace kduel
