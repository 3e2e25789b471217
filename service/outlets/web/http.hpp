#pragma once

#include "service/outlets/web/request.hpp"
#include "service/outlets/web/settings.hpp"

namespace oresight::web {

/// What is served.
class Site {
public:
    virtual ~Site() = default;

    /// Runs on the port's thread, and must not block. Nothing where the reply takes longer to make.
    virtual std::optional<Reply> answer_at_once(const Request& request) = 0;
    /// Runs on a second thread that stands back for verdicts, as does the reply's `more`.
    virtual Reply answer_slowly(const Request& request) = 0;
};

/// A read-only HTTP/1.1 server.
class HttpServer {
public:
    /// Throws `Error` where it cannot listen.
    HttpServer(const Settings& settings, Site& site);
    ~HttpServer();

    [[nodiscard]] const Address& address() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace oresight::web
