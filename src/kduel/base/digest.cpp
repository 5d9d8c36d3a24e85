#include <kduel/base/digest.hpp>

#include <kduel/base/failure.hpp>

#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <memory>

namespace kduel {

namespace {
class hasher {
 public:
  hasher() {
    if (EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) != 1) { fail_unmeasured("OpenSSL has no SHA-256"); }
  }

  void add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

  std::string finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
    EVP_DigestFinal_ex(context_.get(), sum.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(sum.begin(), sum.begin() + 16, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};
}  // namespace

std::string digest_of(std::string_view bytes) {
  hasher sum;
  sum.add(bytes);
  return sum.finish();
}

std::string digest_of(const strings& parts) {
  hasher sum;
  for (const auto& part : parts) {
    sum.add(fmt::format("{}:", part.size()));
    sum.add(part);
  }
  return sum.finish();
}

std::string digest_of_file(const fs::path& path) {
  const descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  hasher sum;
  std::array<char, 1 << 16> chunk;
  ssize_t count = 0;
  while ((count = ::read(file.get(), chunk.data(), chunk.size())) > 0) {
    sum.add({chunk.data(), static_cast<std::size_t>(count)});
  }
  return count == 0 ? sum.finish() : "";
}

}  // namespace kduel
