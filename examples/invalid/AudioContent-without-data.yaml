type: audio
mimeType: audio/wav
