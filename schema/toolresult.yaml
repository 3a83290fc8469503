id: https://w3id.org/lmodel/toolresult
name: toolresult
title: Tool results
description: MCP's tool-result classes, and the form in which a ToolResult is stored.

prefixes:
  linkml: https://w3id.org/linkml/
  mcp: https://w3id.org/lmodel/mcp/
  toolresult: https://w3id.org/lmodel/toolresult/
default_prefix: toolresult
default_range: string
imports:
  - linkml:types
  - mcp

# Fields here are attributes, not shared slots, so that their names stay free in schemas that import this one.
classes:
  ToolResultRecord:
    description: A ToolResult as its to_dict and to_json write it.
    class_uri: toolresult:ToolResultRecord
    attributes:
      output:
        description: What the tool returned.
        all_of:
          - description: Any JSON value.
        annotations: {wrapper_argument: true, always_written: true}
      success:
        description: False when the tool failed.
        range: boolean
        required: true
        annotations: {wrapper_argument: true, always_written: true}
      error:
        description: What went wrong, in words for the model.
        range: string
        annotations: {wrapper_argument: true, always_written: true}
      metadata:
        description: Side data for programs, never sent to a model.
        range: MetaObject
        annotations: {wrapper_argument: true, always_written: true}
      content:
        description: Text, media and files, in reading order.
        range: ResultPart
        multivalued: true
        inlined_as_list: true
        annotations:
          wrapper_argument: true
          # What an MCP block has no field for travels under these keys of its _meta.
          name_key: toolresult/name
          type_key: toolresult/type
          extra_key: toolresult/extra
          block_key: toolresult/block
          original_key: toolresult/original
          # What a model may not see travels under this key of the result's own _meta.
          hidden_key: toolresult/hidden
      model_output:
        description: What the model gets in place of the output.
        all_of:
          - description: Any JSON value.
        annotations: {wrapper_argument: true}
      mcp_fields:
        description: The fields of an MCP result for which a ToolResult has no attribute, under their keys.
        range: MetaObject
      mcp_original:
        description: >-
          The MCP result that this one was read from, if writing it anew would give another. Where a block's bytes are
          those of a part, the index of that part stands in their place.
        range: MetaObject

  HasMedia:
    description: Gives a part its bytes or their address, with a type and a name.
    class_uri: toolresult:HasMedia
    mixin: true
    mixins: [HasMeta]
    slots: [data, mimeType, name, annotations]
    attributes:
      url:
        description: Where the media is, as a web address or a data URI.
        range: UriText
      mime:
        description: The media type of the bytes.
        range: MimeText
    slot_usage:
      mimeType:
        description: MCP's spelling of mime, used when that is absent.
      name:
        description: A file name to show with the media.

  TextPart:
    description: A piece of text in a ToolResult.
    class_uri: toolresult:TextPart
    mixins: [HasMeta]
    extra_slots: {allowed: true}
    slots: [type, text, annotations]
    slot_usage:
      type:
        equals_string: text

  ImagePart:
    description: A picture in a ToolResult.
    class_uri: toolresult:ImagePart
    mixins: [HasMedia]
    extra_slots: {allowed: true}
    slots: [type]
    slot_usage:
      type:
        equals_string: image
    # Repeating the range stops LinkML's validator from counting a null as present.
    any_of: &data_or_url
      - slot_conditions: {data: {required: true, any_of: [{range: Base64}]}}
      - slot_conditions: {url: {required: true, any_of: [{range: UriText}]}}

  AudioPart:
    description: A sound recording in a ToolResult.
    class_uri: toolresult:AudioPart
    mixins: [HasMedia]
    extra_slots: {allowed: true}
    slots: [type]
    slot_usage:
      type:
        equals_string: audio
    any_of: *data_or_url

  FilePart:
    description: A document or any other file in a ToolResult.
    class_uri: toolresult:FilePart
    mixins: [HasMedia]
    extra_slots: {allowed: true}
    slots: [type, uri]
    slot_usage:
      type:
        equals_string: file
      uri:
        description: The address that the file has as an MCP resource.
        required: false
    any_of: *data_or_url

  ImageUrlPart:
    description: A picture in a ToolResult, in the shape of OpenAI's chat messages.
    class_uri: toolresult:ImageUrlPart
    extra_slots: {allowed: true}
    slots: [type]
    attributes:
      image_url:
        description: The picture's address, bare or in an object.
        required: true
        any_of:
          - range: ImageAddress
          - range: UriText
    slot_usage:
      type:
        equals_string: image_url

  ImageAddress:
    description: Holds the address of an ImageUrlPart's picture.
    class_uri: toolresult:ImageAddress
    extra_slots: {allowed: true}
    attributes:
      url:
        description: Where the picture is, as a web address or a data URI.
        range: UriText
        required: true

  BlockPart:
    description: An MCP block that no other part can hold without changing it.
    class_uri: toolresult:BlockPart
    slots: [type]
    attributes:
      block:
        description: The block, exactly as MCP has it.
        range: ContentBlock
        required: true
    slot_usage:
      type:
        equals_string: mcp

  ResultPart:
    description: Any item of a ToolResult's content.
    class_uri: toolresult:ResultPart
    extra_slots: {allowed: true}
    union_of: [TextPart, ImagePart, AudioPart, FilePart, ImageUrlPart, ResourceLink, EmbeddedResource, BlockPart]
    all_of:
      - slot_conditions:
          type:
            required: true
            equals_string_in: [text, image, audio, file, image_url, resource_link, resource, mcp]
    rules:
      - preconditions: {slot_conditions: {type: {equals_string: text}}}
        postconditions: {is_a: TextPart}
      - preconditions: {slot_conditions: {type: {equals_string: image}}}
        postconditions: {is_a: ImagePart}
      - preconditions: {slot_conditions: {type: {equals_string: audio}}}
        postconditions: {is_a: AudioPart}
      - preconditions: {slot_conditions: {type: {equals_string: file}}}
        postconditions: {is_a: FilePart}
      - preconditions: {slot_conditions: {type: {equals_string: image_url}}}
        postconditions: {is_a: ImageUrlPart}
      - preconditions: {slot_conditions: {type: {equals_string: resource_link}}}
        postconditions: {is_a: ResourceLink}
      - preconditions: {slot_conditions: {type: {equals_string: resource}}}
        postconditions: {is_a: EmbeddedResource}
      - preconditions: {slot_conditions: {type: {equals_string: mcp}}}
        postconditions: {is_a: BlockPart}
