#pragma once

namespace geoshard {

// What a rank prints goes through mpirun, which buffers without limit and hides failed writes. So
// under `--ranks` the starter hands its own standard output to rank 0.

/// In the starter, before mpirun: makes the socket, and names it in the environment.
int open_output_handover();

/// In the starter: answers whoever has called at that socket.
void hand_over_standard_output(int socket);

/// In rank 0: takes the starter's standard output for its own, if it offers one.
void take_over_standard_output();

}  // namespace geoshard
