#include "service/outlets/web/web_port.hpp"

#include "service/outlets/web/api.hpp"

namespace oresight::web {
namespace {

class Port final : public Outlet {
public:
    Port(const Settings& settings, DaemonView& daemon) : api_(daemon), server_(settings, api_) {}

    [[nodiscard]] std::string address() const override { return server_.address().text(); }

private:
    Api api_;
    HttpServer server_;
};

}  // namespace

std::unique_ptr<Outlet> open_port(const Settings& settings, DaemonView& daemon) {
    return std::make_unique<Port>(settings, daemon);
}

}  // namespace oresight::web
