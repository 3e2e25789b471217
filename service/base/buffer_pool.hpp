#pragma once

#include <functional>

#include "kernels/backend.hpp"

namespace oresight {

using Allocate = std::function<HostMemory(std::size_t bytes)>;

/// Recycles frame buffers, so that a steady line allocates none. Budgets bound how many are in use.
/// Any thread may call it, and a buffer may outlive it.
class BufferPool {
public:
    explicit BufferPool(Allocate allocate);

    /// The buffer returns to the pool with its last copy.
    [[nodiscard]] HostMemory take(std::size_t bytes);
    /// Stops recycling the buffers made so far.
    void renew();

private:
    struct Spares;

    Allocate allocate_;
    std::shared_ptr<Spares> spares_;
};

}  // namespace oresight
