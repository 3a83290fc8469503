"""What `toolresult validate` looks for: tool results in recordings, their faults, and requests that an API refuses."""
