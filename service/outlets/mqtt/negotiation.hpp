#pragma once

#include <stop_token>

#include "service/outlets/mqtt/session.hpp"

namespace oresight::mqtt {

/// An accepted session, with as many features as the broker has. Null after a stop. Throws where there is
/// none.
std::shared_ptr<Session> negotiate(const Settings& settings, const Wakeup& wakeup,
                                   const std::stop_token& stop);

/// What the missing features mean for subscribers, or empty.
std::string describe_lack(Features features);

}  // namespace oresight::mqtt
