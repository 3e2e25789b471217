#pragma once

#include <uriparser/Uri.h>

#include <map>
#include <string>
#include <string_view>

namespace oresight::web {

/// An absolute URI with a host.
class Uri {
public:
    explicit Uri(std::string text);
    Uri(const Uri&) = delete;
    Uri& operator=(const Uri&) = delete;
    ~Uri() { uriFreeUriMembersA(&parts_); }

    [[nodiscard]] bool is_valid() const { return is_valid_; }
    [[nodiscard]] bool has_ip_address() const;
    /// These two need a valid one.
    [[nodiscard]] std::string_view host() const { return {parts_.hostText.first, parts_.hostText.afterLast}; }
    [[nodiscard]] std::string path() const;

private:
    const std::string text_;
    UriUriA parts_{};
    bool is_valid_;
};

/// Decodes what follows a question mark, as a form encodes it.
std::map<std::string, std::string> parameters_of(std::string_view query);

}  // namespace oresight::web
