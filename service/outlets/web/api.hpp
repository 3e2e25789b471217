#pragma once

#include "service/outlets/outlet.hpp"
#include "service/outlets/web/gallery.hpp"
#include "service/outlets/web/http.hpp"
#include "service/outlets/web/pictures.hpp"
#include "service/outlets/web/recent_pieces.hpp"
#include "service/outlets/web/report_api.hpp"
#include "service/outlets/web/result_search.hpp"
#include "service/outlets/web/trend.hpp"

namespace oresight::web {

/// The page, its JSON, the metrics and the health check. docs/http.md describes each address.
class Api final : public Site {
public:
    explicit Api(DaemonView& daemon);

    std::optional<Reply> answer_at_once(const Request& request) override;
    Reply answer_slowly(const Request& request) override;

private:
    struct Lane {
        explicit Lane(std::string own_name, std::size_t own_number)
            : name(std::move(own_name)), number(own_number) {}

        std::string name;
        std::size_t number;
        Trend trend;
        RecentPieces pieces;
        Gallery gallery;
    };

    void fill_galleries(const std::stop_token& stop);

    [[nodiscard]] const Lane& lane_of(const Request& request) const;
    /// Empty where the request names none.
    [[nodiscard]] std::string any_lane_of(const Request& request) const;
    [[nodiscard]] Selection selection_of(const Request& request) const;
    [[nodiscard]] std::shared_ptr<const Archive> archive_of(const Request& request) const;

    [[nodiscard]] Reply status() const;
    [[nodiscard]] Reply trend(const Lane& lane) const;
    [[nodiscard]] Reply health() const;
    [[nodiscard]] Reply search(const Request& request, const Shelf& shelf) const;
    Reply download(const Request& request, const std::string& title, Pages next);
    [[nodiscard]] Reply archived(const Request& request) const;
    Reply pictures(const Request& request);

    DaemonView& daemon_;
    std::deque<Lane> lanes_;
    const ReportApi reports_;
    // Only the slow thread touches these two.
    JournalReader journal_;
    Pictures pictures_;
    Subscription listening_;
    std::jthread firing_counter_;
    std::jthread gallery_filler_;
};

}  // namespace oresight::web
