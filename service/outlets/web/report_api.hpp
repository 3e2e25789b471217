#pragma once

#include "service/outlets/outlet.hpp"
#include "service/outlets/web/request.hpp"
#include "service/shifts/shift_report.hpp"

namespace oresight::web {

/// The addresses of the shift reports. They throw `Refused`. With no `lane`, a report is of all.
class ReportApi {
public:
    explicit ReportApi(const DaemonView& daemon);

    /// The current shift and the one before it.
    [[nodiscard]] Json shifts() const;
    [[nodiscard]] Reply report(const Request& request, const std::string& lane) const;
    [[nodiscard]] Reply download(const Request& request, const std::string& lane) const;

private:
    [[nodiscard]] shifts::Report read(const Request& request, const std::string& lane) const;

    shifts::Plant plant_;
};

}  // namespace oresight::web
