#include <kduel/sweep/document.hpp>

#include <kduel/base/json.hpp>

#include <set>

namespace kduel {

namespace {
/// Lets the handler see how far the library has read, which its events do not say.
struct tracking_iterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  const char** furthest;

  reference operator*() const { return *at; }
  tracking_iterator& operator++() {
    *furthest = ++at;
    return *this;
  }
  bool operator==(const tracking_iterator& other) const { return at == other.at; }
};

class tree_builder {
 public:
  tree_builder(std::string_view text, const std::string& file_name)
      : text_(text), read_to_(text.data()), counted_{std::make_shared<const std::string>(file_name), 1, 1} {
    if (text.starts_with("\xEF\xBB\xBF")) { consumed_ = counted_to_ = 3; }
  }

  node build() && {
    // The library would take a zero byte for the end of the file.
    if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
      place_of(zero).refuse("the file has a zero byte, as UTF-16 text does; save it as UTF-8");
    }
    json::sax_parse(tracking_iterator{read_to_, &read_to_}, tracking_iterator{text_.data() + text_.size(), &read_to_},
                    this, json::input_format_t::json, true, true);
    return std::move(root_);
  }

  bool null() { return add(node::shape::null, {}); }
  bool boolean(bool given) { return add(node::shape::scalar, given); }
  bool number_integer(std::int64_t given) { return add_number(given); }
  bool number_unsigned(std::uint64_t given) { return add_number(json(given).get<value>()); }
  bool number_float(double given, const std::string& /*spelling*/) { return add_number(number_value(given)); }
  bool binary(json::binary_t& /*never in text*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(node::shape::object); }
  bool start_array(std::size_t /*size*/) { return open(node::shape::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool string(const std::string& given) {
    if (given.find('\0') != std::string::npos) { next_token().refuse("a string may not hold \\u0000"); }
    return add(node::shape::scalar, given);
  }

  bool key(const std::string& given) {
    key_ = given;
    key_where_ = next_token();
    if (!open_.back().keys.insert(given).second) { key_where_.refuse(fmt::format("duplicate key \"{}\"", given)); }
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const json::exception& problem) {
    const std::size_t comma = skip_blanks(consumed_);
    const std::size_t after = text_.substr(comma).starts_with(',') ? skip_blanks(comma + 1) : text_.size();
    if (after < text_.size() && (text_[after] == ']' || text_[after] == '}')) {
      place_of(comma).refuse("trailing comma; remove it");
    }
    const std::string_view words = problem.what();
    const std::size_t cause = words.find(" - ");
    place_of(std::max<std::size_t>(position, 1) - 1)
        .refuse(words.substr(cause == std::string_view::npos ? words.find("] ") + 2 : cause + 3, 200));
  }

 private:
  struct level {
    node* container;
    std::set<std::string> keys;
  };

  [[nodiscard]] std::size_t skip_blanks(std::size_t at) const {
    for (;;) {
      at = std::min(text_.find_first_not_of(" \t\r\n", at), text_.size());
      if (text_.substr(at).starts_with("//")) {
        at = std::min(text_.find_first_of("\r\n", at), text_.size());
      } else if (text_.substr(at).starts_with("/*")) {
        at = std::min(text_.find("*/", at + 2), text_.size() - 2) + 2;
      } else {
        return at;
      }
    }
  }

  /// Offsets only ever grow, so the whole file is counted once.
  place place_of(std::size_t offset) {
    for (; counted_to_ < std::min(offset, text_.size()); ++counted_to_) {
      const bool continues_character = (static_cast<unsigned char>(text_[counted_to_]) & 0xc0U) == 0x80;
      counted_.column += continues_character ? 0 : 1;
      if (text_[counted_to_] == '\n') {
        ++counted_.line;
        counted_.column = 1;
      }
    }
    return counted_;
  }

  /// The start of the token that the library has just reported.
  place next_token() {
    std::size_t start = skip_blanks(consumed_);
    if (start < text_.size() && (text_[start] == ',' || text_[start] == ':')) { start = skip_blanks(start + 1); }
    consumed_ = read_to_ - text_.data();
    return place_of(start);
  }

  node& append(node::shape kind, value scalar) {
    node& added = open_.empty() ? root_ : open_.back().container->children.emplace_back();
    added = {kind, next_token(), std::move(scalar), {}, std::exchange(key_, {}), key_where_};
    return added;
  }

  bool add(node::shape kind, value scalar) {
    append(kind, std::move(scalar));
    return true;
  }

  bool add_number(value number) {
    append(node::shape::scalar, std::move(number));
    if (std::isdigit(static_cast<unsigned char>(text_[consumed_ - 1])) == 0) { --consumed_; }  // it read one past
    return true;
  }

  bool open(node::shape kind) {
    node& container = append(kind, {});
    if (open_.size() == max_sweep_depth) {
      container.where.refuse(fmt::format("nested deeper than the limit of {}", max_sweep_depth));
    }
    open_.push_back({&container, {}});
    return true;
  }

  bool close() {
    consumed_ = read_to_ - text_.data();
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  const char* read_to_;
  std::size_t consumed_ = 0;
  std::size_t counted_to_ = 0;
  place counted_;
  node root_;
  std::vector<level> open_;
  std::string key_;
  place key_where_;
};
}  // namespace

void place::refuse(std::string_view cause) const {
  if (line == 0) { fail_input("{}: {}", *source, cause); }
  fail_input("{}:{}:{}: {}", *source, line, column, cause);
}

const node* node::find(std::string_view wanted) const {
  const auto found = std::ranges::find(members(), wanted, &node::key);
  return found == children.end() ? nullptr : &*found;
}

const value& node::as_scalar() const {
  if (kind != shape::scalar) { where.refuse("expected a number, a string, true or false"); }
  return scalar;
}

const std::string& node::as_string() const {
  const auto* text = kind == shape::scalar ? std::get_if<std::string>(&scalar) : nullptr;
  if (text == nullptr || text->empty()) { where.refuse("expected a string that is not empty"); }
  return *text;
}

const std::vector<node>& node::members() const {
  if (kind != shape::object) { where.refuse("expected an object: { ... }"); }
  return children;
}

std::vector<const node*> node::one_or_more() const {
  if (kind != shape::list) { return {this}; }
  std::vector<const node*> items;
  items.reserve(children.size());
  for (const auto& child : children) { items.push_back(&child); }
  return items;
}

void node::allow_keys(const strings& known) const {
  for (const auto& member : members()) {
    if (!contains(known, member.key)) { member.key_where.refuse(unknown_name("key", member.key, known)); }
  }
}

node parse_document(std::string_view text, const std::string& file_name) {
  return tree_builder(text, file_name).build();
}

}  // namespace kduel
