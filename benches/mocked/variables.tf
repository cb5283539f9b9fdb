variable "name" {
  type    = string
  default = "uploads"
  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{2,30}$", var.name))
    error_message = "The name must be 3 to 31 lower-case letters, digits and hyphens."
  }
}

variable "environment" {
  type    = string
  default = "staging"
}

variable "queues" {
  description = "One queue for each folder of the bucket, with the seconds that a worker has for a file."
  type        = map(object({ timeout = optional(number, 60), suffix = optional(string) }))
  default     = { images = {} }
  validation {
    condition     = alltrue([for queue in var.queues : queue.timeout <= 43200])
    error_message = "A timeout is at most twelve hours."
  }
}

variable "expire_after_days" {
  type    = number
  default = null
}

variable "own_key" {
  type    = bool
  default = false
}

variable "tags" {
  type    = map(string)
  default = {}
}
