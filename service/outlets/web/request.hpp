#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "service/base/json.hpp"

namespace oresight::web {

struct Reply {
    unsigned status = 200;
    std::string type = "application/json";
    std::string body;
    /// Where set, a browser saves the reply under this name.
    std::string file_name;
    /// Where set, the body goes on with each piece, until there is none. A piece may be empty.
    std::function<std::optional<std::string>()> more;
};

Reply json_reply(const Json& json, unsigned status = 200);
/// The file's name is made of those words that are not empty, as far as any system can store them.
Reply csv_reply(std::initializer_list<std::string> words, std::string body);

/// Thrown for a request that gets an error as its reply.
struct Refused {
    unsigned status = 400;
    std::string code;
    std::string message;

    [[nodiscard]] Reply reply() const;
};

struct Request {
    /// Takes a request's target. Throws `Refused`, as do the others.
    static Request parse(std::string_view target);

    /// Empty where it is not given.
    [[nodiscard]] std::string text(const std::string& name) const;
    [[nodiscard]] std::optional<std::int64_t> number(const std::string& name) const;
    [[nodiscard]] bool is_set(const std::string& name) const { return number(name) > 0; }

    std::string path;
    std::map<std::string, std::string> parameters;
};

/// What a request's headers say about where it comes from. Each is empty where it is not given.
struct Provenance {
    std::string_view host;
    std::string_view origin;
    std::string_view fetch_site;
    std::string_view fetch_destination;
};

/// Throws `Refused` where a page from elsewhere may have made a browser send this request.
void require_own_page(const Provenance& provenance, std::span<const std::string> further_hosts);

}  // namespace oresight::web
