#pragma once

#include "service/outlets/outlet.hpp"
#include "service/outlets/web/http.hpp"
#include "service/outlets/web/pictures.hpp"
#include "service/outlets/web/trend.hpp"
#include "service/store/journal_scan.hpp"

namespace oresight::web {

/// The page, its JSON, the metrics and the health check. docs/http.md describes each address.
class Api final : public Site {
public:
    explicit Api(DaemonView& daemon);

    std::optional<Reply> answer_at_once(const Request& request) override;
    Reply answer_slowly(const Request& request) override;

private:
    [[nodiscard]] std::size_t lane_of(const Request& request) const;
    [[nodiscard]] Selection selection_of(const Request& request) const;

    [[nodiscard]] Reply status() const;
    [[nodiscard]] Reply health() const;
    Reply results(const Request& request);
    Reply download(const Request& request);
    [[nodiscard]] Reply evidence(const Request& request) const;
    Reply pictures(const Request& request);

    DaemonView& daemon_;
    std::vector<std::string> lanes_;
    std::map<std::string, Trend> trends_;
    // Only the slow thread touches these two.
    JournalReader journal_;
    Pictures pictures_;
    Subscription listening_;
};

}  // namespace oresight::web
