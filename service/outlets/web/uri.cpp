#include "service/outlets/web/uri.hpp"

#include <memory>

namespace oresight::web {

Uri::Uri(std::string text)
    : text_(std::move(text)),
      is_valid_(uriParseSingleUriExA(&parts_, text_.data(), text_.data() + text_.size(), nullptr) ==
                    URI_SUCCESS &&
                parts_.scheme.first != nullptr && parts_.hostText.first != nullptr) {}

bool Uri::has_ip_address() const {
    return is_valid_ && (parts_.hostData.ip4 != nullptr || parts_.hostData.ip6 != nullptr);
}

std::string Uri::path() const {
    std::string path;
    for (const UriPathSegmentA* segment = parts_.pathHead; segment != nullptr; segment = segment->next) {
        path.append("/").append(segment->text.first, segment->text.afterLast);
    }
    path.resize(static_cast<std::size_t>(uriUnescapeInPlaceA(path.data()) - path.data()));
    return path;
}

std::map<std::string, std::string> parameters_of(std::string_view query) {
    UriQueryListA* first = nullptr;
    if (uriDissectQueryMallocExA(&first, nullptr, query.data(), query.data() + query.size(), URI_TRUE,
                                 URI_BR_DONT_TOUCH) != URI_SUCCESS) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<UriQueryListA, void (*)(UriQueryListA*)> owner(first, uriFreeQueryListA);
    std::map<std::string, std::string> parameters;
    for (const UriQueryListA* item = first; item != nullptr; item = item->next) {
        parameters[item->key] = item->value == nullptr ? "" : item->value;
    }
    return parameters;
}

}  // namespace oresight::web
