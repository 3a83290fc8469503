id: https://w3id.org/lmodel/mcp
name: mcp
title: MCP tool results
description: >-
  The classes of the Model Context Protocol that carry a tool's result, wide
  enough to read every listed protocol revision.

prefixes:
  linkml: https://w3id.org/linkml/
  mcp: https://w3id.org/lmodel/mcp/
  xsd: http://www.w3.org/2001/XMLSchema#
default_prefix: mcp
default_range: string
imports:
  - linkml:types

# Annotations record what differs between revisions. The value of each of these is a ProtocolRevision.
#   since           the first revision that has the class or slot
#   required_since  the first revision that requires the slot
#   list_since      before it, the slot takes one value and no list
#   any_json_since  before it, the slot takes only a JSON object

types:
  Base64:
    description: Bytes written in the standard base64 alphabet. Line breaks are allowed.
    base: str
    uri: xsd:base64Binary
    pattern: '^[A-Za-z0-9+/=\r\n]*$'
  MimeText:
    description: A media type such as image/png, kept exactly as given.
    typeof: string
    base: str
    uri: xsd:string
  UriText:
    description: A URI of any scheme, kept exactly as given.
    typeof: string
    base: str
    uri: xsd:string
  TimestampText:
    description: A moment in ISO 8601 form, kept exactly as given.
    typeof: string
    base: str
    uri: xsd:string

enums:
  ProtocolRevision:
    description: The published revisions of MCP, each named for its date.
    permissible_values:
      "2024-11-05":
        description: Has text, images and embedded resources.
      "2025-03-26":
        description: Adds audio.
      "2025-06-18":
        description: Adds resource links and structured results.
      "2025-11-25":
        description: Adds icons, and tool use inside sampling.
      "2026-07-28":
        description: Lets a structured result be any JSON, and makes results state their kind.
  Role:
    description: One of the two sides of a conversation.
    permissible_values:
      assistant:
        description: The model.
      user:
        description: The person, or the program that acts for them.
  IconTheme:
    description: The kind of background that an icon was drawn for.
    permissible_values:
      dark:
        description: Shows well on a dark background.
      light:
        description: Shows well on a light background.

slots:
  _meta:
    description: Side data for programs. A model is not meant to see it.
    range: MetaObject
    annotations:
      since: "2025-06-18"
  annotations:
    description: Hints on who should get the block and how much it matters.
    range: Annotations
  audience:
    description: Who the block is meant for. Absent or empty means everyone.
    range: Role
    multivalued: true
  blob:
    description: The resource's bytes, as base64.
    range: Base64
    required: true
  content:
    description: The blocks that are carried, in reading order.
    required: true
  data:
    description: The media's bytes, as base64.
    range: Base64
  description:
    description: A sentence or two on what lies behind the link.
    range: string
  icons:
    description: Small pictures that an interface can show beside the link.
    range: Icon
    multivalued: true
    inlined_as_list: true
    annotations:
      since: "2025-11-25"
  id:
    description: Names this call, so that a result can point back to it.
    range: string
    required: true
  input:
    description: The arguments that the model chose.
    range: ToolArguments
    required: true
  isError:
    description: True when the tool failed. Absent counts as false.
    range: boolean
  lastModified:
    description: When the underlying thing last changed.
    range: TimestampText
    annotations:
      since: "2025-06-18"
  mimeType:
    description: The media type of the bytes or text.
    range: MimeText
  name:
    description: A short name, fit for programs.
    range: string
  priority:
    description: How much the block matters, from 0 (may be dropped) to 1 (essential).
    range: float
    minimum_value: 0
    maximum_value: 1
  resource:
    description: The resource itself, as text or as bytes.
    required: true
    any_of:
      - range: TextResourceContents
      - range: BlobResourceContents
  resultType:
    description: The kind of answer. A finished call says "complete".
    range: string
    annotations:
      since: "2026-07-28"
      required_since: "2026-07-28"
      # The known values. MCP's own schema takes any string.
      finished: complete
      unfinished: input_required task
  role:
    description: The side that is speaking.
    range: Role
    required: true
  size:
    description: How many bytes the resource has, before any encoding.
    range: integer
  sizes:
    description: The sizes that the icon suits, such as 48x48, or "any" if it scales.
    range: string
    multivalued: true
  src:
    description: Where the icon's picture is, as a web address or a data URI.
    range: UriText
    required: true
  structuredContent:
    description: The result as data, for programs to read.
  text:
    description: The text itself.
    range: string
    required: true
  theme:
    description: The background that the icon suits. Absent means either.
    range: IconTheme
  title:
    description: A name fit to show to people.
    range: string
  toolUseId:
    description: The id of the tool use that this answers.
    range: string
    required: true
  type:
    description: The tag that tells one kind of block from another.
    range: string
    required: true
  uri:
    description: The address that identifies the resource.
    range: UriText
    required: true

classes:
  HasMeta:
    description: Gives a class a place for side data.
    class_uri: mcp:HasMeta
    mixin: true
    slots: [_meta]

  MetaObject:
    description: Any JSON object, holding side data under namespaced keys.
    class_uri: mcp:MetaObject
    extra_slots: {allowed: true}

  StructuredContentData:
    description: Any JSON object, holding a tool's result as data.
    class_uri: mcp:StructuredContentData
    extra_slots: {allowed: true}

  ToolArguments:
    description: Any JSON object, holding a call's arguments by name.
    class_uri: mcp:ToolArguments
    extra_slots: {allowed: true}

  CallToolResult:
    description: What a server answers when one of its tools is called.
    class_uri: mcp:CallToolResult
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [content, structuredContent, isError, resultType]
    slot_usage:
      content:
        range: ContentBlock
        multivalued: true
        inlined_as_list: true
      structuredContent:
        # Not any_of: in JSON Schema that would overwrite the range of a subclass that narrows the slot.
        all_of:
          - description: Any JSON value.
        annotations:
          since: "2025-06-18"
          any_json_since: "2026-07-28"
      _meta:
        annotations:
          since: "2024-11-05"

  ToolResultContent:
    description: A tool's result as one block of a conversation, tied to the tool use that it answers.
    class_uri: mcp:ToolResultContent
    tree_root: true
    mixins: [HasMeta]
    annotations:
      since: "2025-11-25"
    slots: [content, type, toolUseId, isError, structuredContent]
    slot_usage:
      content:
        range: ContentBlock
        multivalued: true
        inlined_as_list: true
        minimum_cardinality: 1
      type:
        equals_string: tool_result
      structuredContent:
        range: StructuredContentData

  ToolUseContent:
    description: The model's request to run a tool, as one block of a conversation.
    class_uri: mcp:ToolUseContent
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    annotations:
      since: "2025-11-25"
    slots: [type, id, name, input]
    slot_usage:
      type:
        equals_string: tool_use
      name:
        description: The tool to run.
        required: true

  SamplingMessage:
    description: One turn of a conversation that a server asks the client's model to continue.
    class_uri: mcp:SamplingMessage
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [role, content]
    slot_usage:
      content:
        description: One block, or a list of blocks.
        any_of:
          - range: SamplingMessageContentBlock
          - range: SamplingMessageContentBlock
            multivalued: true
            inlined_as_list: true
        annotations:
          list_since: "2025-11-25"
      _meta:
        annotations:
          since: "2025-11-25"

  TextContent:
    description: A piece of text.
    class_uri: mcp:TextContent
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [type, text, annotations]
    slot_usage:
      type:
        equals_string: text

  ImageContent:
    description: A picture, carried inline.
    class_uri: mcp:ImageContent
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [type, data, mimeType, annotations]
    slot_usage:
      type:
        equals_string: image
      data:
        description: The picture's bytes, as base64.
        required: true
      mimeType:
        required: true

  AudioContent:
    description: A sound recording, carried inline.
    class_uri: mcp:AudioContent
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    annotations:
      since: "2025-03-26"
    slots: [type, data, mimeType, annotations]
    slot_usage:
      type:
        equals_string: audio
      data:
        description: The recording's bytes, as base64.
        required: true
      mimeType:
        required: true

  ResourceLink:
    description: Points at a resource without carrying it.
    class_uri: mcp:ResourceLink
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    annotations:
      since: "2025-06-18"
    slots: [type, uri, name, title, description, mimeType, size, icons, annotations]
    slot_usage:
      type:
        equals_string: resource_link
      name:
        required: true

  EmbeddedResource:
    description: A file or other resource, carried inline with its address.
    class_uri: mcp:EmbeddedResource
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [type, resource, annotations]
    slot_usage:
      type:
        equals_string: resource

  TextResourceContents:
    description: A resource whose body is text.
    class_uri: mcp:TextResourceContents
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [uri, mimeType, text]

  BlobResourceContents:
    description: A resource whose body is bytes.
    class_uri: mcp:BlobResourceContents
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [uri, mimeType, blob]

  Annotations:
    description: Hints that help a client decide what to do with a block.
    class_uri: mcp:Annotations
    extra_slots: {allowed: true}
    slots: [audience, priority, lastModified]

  Icon:
    description: A small picture that stands for something in an interface.
    class_uri: mcp:Icon
    extra_slots: {allowed: true}
    annotations:
      since: "2025-11-25"
    slots: [src, mimeType, sizes, theme]

  # LinkML's validator ignores union_of, so each union also has a list of tags and a rule per member.
  # They make it name the faulty field. The generator stops if the three disagree.
  ContentBlock:
    description: Any block that a tool's result can hold.
    class_uri: mcp:ContentBlock
    extra_slots: {allowed: true}
    union_of: [TextContent, ImageContent, AudioContent, ResourceLink, EmbeddedResource]
    all_of:
      - slot_conditions:
          type:
            required: true
            equals_string_in: [text, image, audio, resource_link, resource]
    rules:
      - preconditions: {slot_conditions: {type: {equals_string: text}}}
        postconditions: {is_a: TextContent}
      - preconditions: {slot_conditions: {type: {equals_string: image}}}
        postconditions: {is_a: ImageContent}
      - preconditions: {slot_conditions: {type: {equals_string: audio}}}
        postconditions: {is_a: AudioContent}
      - preconditions: {slot_conditions: {type: {equals_string: resource_link}}}
        postconditions: {is_a: ResourceLink}
      - preconditions: {slot_conditions: {type: {equals_string: resource}}}
        postconditions: {is_a: EmbeddedResource}

  SamplingMessageContentBlock:
    description: Any block that a sampling message can hold.
    class_uri: mcp:SamplingMessageContentBlock
    extra_slots: {allowed: true}
    union_of: [TextContent, ImageContent, AudioContent, ToolUseContent, ToolResultContent]
    all_of:
      - slot_conditions:
          type:
            required: true
            equals_string_in: [text, image, audio, tool_use, tool_result]
    rules:
      - preconditions: {slot_conditions: {type: {equals_string: text}}}
        postconditions: {is_a: TextContent}
      - preconditions: {slot_conditions: {type: {equals_string: image}}}
        postconditions: {is_a: ImageContent}
      - preconditions: {slot_conditions: {type: {equals_string: audio}}}
        postconditions: {is_a: AudioContent}
      - preconditions: {slot_conditions: {type: {equals_string: tool_use}}}
        postconditions: {is_a: ToolUseContent}
      - preconditions: {slot_conditions: {type: {equals_string: tool_result}}}
        postconditions: {is_a: ToolResultContent}
