#include "service/outlets/web/request.hpp"

#include <algorithm>

#include "service/base/text.hpp"
#include "service/domain/result.hpp"
#include "service/net/address.hpp"
#include "service/outlets/web/uri.hpp"

namespace oresight::web {

Reply json_reply(const Json& json, unsigned status) {
    return {.status = status, .body = to_line(json) + '\n'};
}

Reply csv_reply(std::initializer_list<std::string> words, std::string body) {
    constexpr std::size_t longest_word = 40;
    std::string name;
    for (std::string word : words) {
        std::ranges::replace_if(
            word, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
        if (!word.empty()) name += (name.empty() ? "" : "_") + word.substr(0, longest_word);
    }
    return {.type = "text/csv; charset=utf-8", .body = std::move(body), .file_name = name + ".csv"};
}

Reply Refused::reply() const {
    return {.status = status, .body = error_line(code, message)};
}

Request Request::parse(std::string_view target) {
    const std::size_t mark = std::min(target.find('?'), target.size());
    // Browsers leave some characters of a query as they are, so only what comes before it must be a URI.
    const Uri uri(
        fmt::format("{}{}", target.starts_with('/') ? "http://localhost" : "", target.substr(0, mark)));
    if (!uri.is_valid() || target.find("%00") != std::string_view::npos) {
        throw Refused{400, "bad_request", "the address is not valid; is all of it percent-encoded?"};
    }
    return {uri.path(), parameters_of(target.substr(std::min(mark + 1, target.size())))};
}

std::string Request::text(const std::string& name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? "" : found->second;
}

std::optional<std::int64_t> Request::number(const std::string& name) const {
    if (text(name).empty()) return std::nullopt;
    const auto number = parse_number<std::int64_t>(text(name));
    if (number < 0) {
        throw Refused{400, "bad_request", fmt::format("'{}' must be a whole number from 0 up", name)};
    }
    return number;
}

void require_own_page(const Provenance& provenance, std::span<const std::string> further_hosts) {
    // Another site can point a name of its own at this address, and is then no longer foreign to a browser.
    if (!provenance.host.empty()) {
        const Uri uri(fmt::format("http://{}", provenance.host));
        const std::string name = uri.is_valid() ? lower_case(uri.host()) : std::string(provenance.host);
        if (!uri.has_ip_address() && name != "localhost" && name != lower_case(host_name()) &&
            std::ranges::count(further_hosts, name) == 0) {
            throw Refused{403, "unknown_host",
                          fmt::format("use the IP address, or add '{}' to 'hosts' under 'http'", name)};
        }
    }
    const std::string_view origin = provenance.origin;
    const bool is_foreign = provenance.fetch_site == "cross-site" || provenance.fetch_site == "same-site" ||
                            (!origin.empty() && !origin.ends_with(fmt::format("://{}", provenance.host)));
    // A link from elsewhere may still open the page.
    if (is_foreign && provenance.fetch_destination != "document") {
        throw Refused{403, "foreign_origin", "a page from elsewhere may not read this"};
    }
}

}  // namespace oresight::web
