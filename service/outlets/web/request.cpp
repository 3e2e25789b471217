#include "service/outlets/web/request.hpp"

#include <algorithm>
#include <boost/url/parse.hpp>

#include "service/base/text.hpp"
#include "service/domain/result.hpp"
#include "service/net/address.hpp"

namespace oresight::web {

Reply Refused::reply() const {
    return {.status = status, .body = error_line(code, message)};
}

Request Request::parse(std::string_view target) {
    const auto url = target.starts_with('/')
                         ? boost::urls::parse_origin_form({target.data(), target.size()})
                         : boost::urls::parse_absolute_uri({target.data(), target.size()});
    if (!url) throw Refused{400, "bad_request", "the address is not valid; is all of it percent-encoded?"};
    Request request{url->path()};
    for (const auto& parameter : url->params(boost::urls::encoding_opts(true))) {
        request.parameters[parameter.key] = parameter.value;
    }
    return request;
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
        const auto host = boost::urls::parse_authority({provenance.host.data(), provenance.host.size()});
        const std::string name = host ? lower_case(host->host()) : std::string(provenance.host);
        const bool is_address = host && host->host_type() != boost::urls::host_type::name;
        if (!is_address && name != "localhost" && name != lower_case(host_name()) &&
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
