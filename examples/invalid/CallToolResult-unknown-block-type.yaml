content:
- type: video
  uri: https://example.org/tour.mp4
