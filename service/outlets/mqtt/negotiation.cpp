#include "service/outlets/mqtt/negotiation.hpp"

#include "service/base/guard_thread.hpp"

namespace oresight::mqtt {
namespace {

/// A broker judges the last will before it says what it has, and under 3.1.1 it never says.
std::shared_ptr<Session> first_accepted(const Settings& settings, const Wakeup& wakeup,
                                        const std::stop_token& stop) {
    for (const Features features : {Features{true, true}, {false, true}, {true, false}, {false, false}}) {
        try {
            auto session = GuardThread().call<std::runtime_error>(
                [settings, features] { return std::make_shared<Session>(settings, features); }, patience,
                stop);
            while (!session->is_accepted() && !stop.stop_requested()) session->exchange(wakeup);
            return session->is_accepted() ? session : nullptr;
        } catch (const FeaturesRefused&) {
            if (!features.retains && !features.has_qos_1) throw;
        }
    }
    return nullptr;
}

}  // namespace

std::shared_ptr<Session> negotiate(const Settings& settings, const Wakeup& wakeup,
                                   const std::stop_token& stop) {
    auto session = first_accepted(settings, wakeup, stop);
    if (!session || session->features().are_all() || settings.speaks_version_5) return session;
    // A broker that was only starting looks the same, once.
    session->take_leave();
    return first_accepted(settings, wakeup, stop);
}

std::string describe_lack(Features features) {
    if (features.are_all()) return {};
    constexpr const char* no_qos = "takes only QoS 0, so a subscriber that is away misses results";
    constexpr const char* no_retain = "retains no messages, so a new subscriber must wait for the status";
    if (!features.retains && !features.has_qos_1) {
        return fmt::format("results go out, but the MQTT broker {}; and it {}", no_qos, no_retain);
    }
    return fmt::format("results go out, but the MQTT broker {}", features.retains ? no_qos : no_retain);
}

}  // namespace oresight::mqtt
