output: null
success: false
error: The printer is offline.
metadata: {}
