#include "service/web/web_port.hpp"

#include "service/web/api.hpp"

namespace oresight::web {
namespace {

class Port final : public Outlet {
public:
    Port(const Settings& settings, Plant& plant) : api_(plant), server_(settings, api_) {}

    [[nodiscard]] std::string address() const override { return server_.address().text(); }

private:
    Api api_;
    HttpServer server_;
};

}  // namespace

std::unique_ptr<Outlet> open_port(const Settings& settings, Plant& plant) {
    return std::make_unique<Port>(settings, plant);
}

}  // namespace oresight::web
