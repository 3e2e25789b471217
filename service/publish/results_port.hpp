#pragma once

#include "service/core/progress.hpp"
#include "service/net/address.hpp"
#include "service/publish/conversation.hpp"

namespace oresight {

/// Serves the results port from its own thread. No client can delay a verdict or another client.
class ResultsPort {
public:
    struct Sources {
        Feed& feed;
        Path state;
        /// Called on the port's thread.
        Conversation::Status status;
    };

    /// Throws `Error` where it cannot listen.
    ResultsPort(const PortSettings& port, Sources sources, Progress& progress);
    /// Gives subscribers a moment to take the last results.
    ~ResultsPort();

    [[nodiscard]] const Address& address() const;

private:
    class Server;
    std::unique_ptr<Server> server_;
};

}  // namespace oresight
